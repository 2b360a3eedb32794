package io.wakeline.settings;

import io.wakeline.settings.value.ScalingMetric;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Settings that are each valid and do not fit together, on any platform. Check them once the defaults are merged in. */
public final class SettingConflicts {
    /** What is wrong, in words that follow the name of the setting to change. */
    public record Finding(Setting<?> setting, String message) {}

    private SettingConflicts() {}

    /** Why the settings must be refused, if they must. */
    public static Optional<Finding> error(Settings settings) {
        return aboveMaxScale(settings, Keys.MIN_SCALE, "");
    }

    /** What can run, but not as its writer meant. */
    public static List<Finding> warnings(Settings settings) {
        List<Finding> found = new ArrayList<>();
        Optional<Integer> cap = settings.get(Keys.MAX_CONCURRENCY);
        if (settings.get(Keys.METRIC) == ScalingMetric.CONCURRENCY
                && cap.isPresent()
                && ScalingTargets.of(settings) > cap.get()) {
            found.add(new Finding(
                    Keys.TARGET,
                    Keys.TARGET.showIn(settings) + " is above max-concurrency " + cap.get()
                            + ", so requests wait before an instance is added"));
        }
        aboveMaxScale(settings, Keys.ACTIVATION_SCALE, ", which wins").ifPresent(found::add);
        return List.copyOf(found);
    }

    private static Optional<Finding> aboveMaxScale(Settings settings, Setting<Integer> least, String effect) {
        return settings.get(Keys.MAX_SCALE)
                .filter(most -> settings.get(least) > most)
                .map(most -> new Finding(least, settings.get(least) + " is above max-scale " + most + effect));
    }
}
