package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.Settings;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An object's annotations, read as settings.
 *
 * @param unreadable settings whose value is bad and that have no earlier one to fall back on
 */
public record AnnotationSettings(Settings settings, Set<Setting<?>> unreadable) {
    static final List<Setting<List<String>>> HOST_LISTS = List.of(Keys.HOSTS, Keys.PREVIEW_HOSTS);

    /** A guess at one of these could send traffic where its owner did not mean it to go. */
    private static final Set<Setting<?>> ROUTING =
            Set.of(Keys.APP, Keys.HOSTS, Keys.PATHS, Keys.HEADERS, Keys.POD_PORT);

    /** Reads a new set. Where a value is bad, the one that was in force {@code before} stays. */
    static AnnotationSettings read(
            String namespace,
            Map<String, String> annotations,
            List<ContainerPortView> ports,
            Optional<AnnotationSettings> before,
            EnrolmentContext context,
            ObjectProblems problems) {
        Settings next = Settings.DEFAULTS;
        Set<Setting<?>> bad = new HashSet<>();

        for (Map.Entry<String, String> annotation : annotations.entrySet()) {
            String key = annotation.getKey();
            Setting<?> setting = null;
            try {
                if (key.equals("enabled")) {
                    throw new IllegalArgumentException("this is a label, and does nothing as an annotation");
                }
                setting = Keys.onKubernetes(key);
                Settings one = AnnotationSizeLimits.read(setting, annotation.getValue());
                one.get(Keys.POD_PORT).ifPresent(port -> MainPort.require(port, ports));
                HOST_LISTS.forEach(hosts -> context.allowedHosts().requireAny(namespace, one.get(hosts)));
                next = one.over(next);
            } catch (IllegalArgumentException e) {
                problems.error(key, String.valueOf(e.getMessage()));
                if (setting != null) {
                    bad.add(setting);
                }
            }
        }
        Optional<Problem> clash = SettingConflicts.error(next.over(context.defaults()));
        if (clash.isPresent()) {
            problems.error(clash.get().object(), clash.get().message());
            boolean ofScale = clash.get().object().equals(Keys.MIN_SCALE.name());
            // Either of the two may be the one that was mistyped.
            bad.addAll(
                    ofScale
                            ? List.of(Keys.MIN_SCALE, Keys.MAX_SCALE)
                            : List.of(Keys.STICKY_COOKIE, Keys.STICKY_INSTANCE));
        }
        Set<Setting<?>> unreadable = new HashSet<>();
        for (Setting<?> setting : bad) {
            if (before.isEmpty() || before.get().unreadable.contains(setting)) {
                unreadable.add(setting);
            } else {
                next = next.withValueOf(before.get().settings, setting);
            }
        }
        return new AnnotationSettings(next, Set.copyOf(unreadable));
    }

    /** Whether it is known where requests should go. */
    boolean routable() {
        return Collections.disjoint(unreadable, ROUTING);
    }
}
