package io.wakeline.app;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import java.util.Optional;

/** Whether a revision with no replicas keeps an instance that a wake can resume. */
public enum Pause {
    NONE,
    /** It uses no CPU, and keeps all else that it has. */
    FROZEN,
    /** Its {@code pause-command} has freed what other apps of its {@code exclusive} name need. */
    BY_COMMAND;

    /** How an instance with these settings is paused. */
    public static Pause of(Settings settings) {
        return settings.get(Keys.PAUSE_COMMAND).isPresent() ? BY_COMMAND : FROZEN;
    }

    /** What undoes a pause-command before a stop. Nothing for an exclusive app, which would take back what another is using. */
    public static Optional<Command> resumeBeforeStop(Settings settings) {
        return settings.get(Keys.RESUME_COMMAND)
                .filter(command -> settings.get(Keys.EXCLUSIVE).isEmpty());
    }
}
