package io.wakeline.app;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;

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
}
