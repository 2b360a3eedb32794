package io.wakeline.settings;

import io.wakeline.settings.value.ErrorMessages;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds a platform's setting by its name, or says why it has none of that name. */
final class SettingLookup {
    private static final String NO_PAUSE = "Kubernetes cannot pause a pod, so use sleep-after";
    private static final Map<Setting<?>, String> NOT_ON_KUBERNETES = Map.of(
            Keys.PAUSE_AFTER,
            NO_PAUSE,
            Keys.PAUSE_COMMAND,
            NO_PAUSE,
            Keys.RESUME_COMMAND,
            NO_PAUSE,
            Keys.EXCLUSIVE,
            "on Kubernetes, a pod's resource limits give it a device of its own",
            Keys.ONCE,
            "on Kubernetes, use an init container");
    private static final Map<Setting<?>, String> NOT_ON_DOCKER = Map.of(
            Keys.READY_COMMAND, "give the container a healthcheck",
            Keys.STOP_SIGNAL, "set the container's own stop signal");

    private static final List<Setting<?>> LOCAL = Keys.local();
    private static final List<Setting<?>> KUBERNETES = Keys.kubernetes();

    private SettingLookup() {}

    static Setting<?> local(String name) {
        return find(name, LOCAL, Map.of());
    }

    static Setting<?> onKubernetes(String name) {
        return find(name, KUBERNETES, NOT_ON_KUBERNETES);
    }

    static Setting<?> onDocker(String name) {
        return find(name, Keys.docker(), NOT_ON_DOCKER);
    }

    private static Setting<?> find(String name, List<Setting<?>> among, Map<Setting<?>, String> advice) {
        return first(name, among)
                .orElseThrow(() -> new IllegalArgumentException(first(name, Keys.all())
                        .map(other -> "the setting " + ErrorMessages.quote(name) + " exists only " + where(other)
                                + (advice.containsKey(other) ? "; " + advice.get(other) : ""))
                        .orElseGet(() -> ErrorMessages.unknown(
                                "setting",
                                name,
                                among.stream().map(Setting::name).toList()))));
    }

    private static Optional<Setting<?>> first(String name, List<Setting<?>> among) {
        for (Setting<?> setting : among) {
            if (setting.name().equals(name)) {
                return Optional.of(setting);
            }
        }
        return Optional.empty();
    }

    private static String where(Setting<?> setting) {
        return (setting.group() == Setting.Group.KUBERNETES ? "on Kubernetes" : "for local apps")
                + (Keys.docker().contains(setting) ? " and on Docker" : "");
    }
}
