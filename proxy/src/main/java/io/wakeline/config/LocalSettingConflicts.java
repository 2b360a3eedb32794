package io.wakeline.config;

import io.wakeline.app.Revision;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.Settings;
import java.util.List;
import java.util.Optional;

/** The contradictions of a revision whose instances are processes of one machine. */
final class LocalSettingConflicts {
    private LocalSettingConflicts() {}

    static Optional<Problem> error(Settings settings) {
        return SettingConflicts.error(settings)
                .or(() -> singleInstance(settings, Keys.MIN_SCALE, settings.get(Keys.MIN_SCALE)))
                .or(() -> singleInstance(
                        settings, Keys.MAX_SCALE, settings.get(Keys.MAX_SCALE).orElse(1)));
    }

    static List<Problem> warnings(Revision revision) {
        return SettingConflicts.warnings(revision.settings()).stream()
                .map(found -> new Problem(revision.id().toString(), found.toString()))
                .toList();
    }

    private static Optional<Problem> singleInstance(Settings settings, Setting<?> setting, int instances) {
        boolean port = settings.get(Keys.PORT).isPresent();
        if (instances <= 1 || (!port && settings.get(Keys.STOP_COMMAND).isEmpty())) {
            return Optional.empty();
        }
        String why = port
                ? " instances cannot share a fixed port; set it to 1, or leave out port and listen on $PORT"
                : " instances cannot share a stop-command; set it to 1, or leave out stop-command";
        return Optional.of(new Problem(setting.name(), instances + why, Problem.Kind.ERROR));
    }
}
