package io.wakeline.settings.value;

import java.time.Duration;

/**
 * How long a revision may be idle.
 *
 * @param learned whether {@code time} holds only until its traffic has shown a better one
 */
public record SleepAfter(Duration time, boolean learned) {
    public static final SleepAfter DEFAULT = of(Duration.ofMinutes(5));
    public static final SleepAfter AUTO = new SleepAfter(DEFAULT.time, true);

    /** Longer than any duration that can be written, and than any process lives. */
    public static final SleepAfter NEVER = of(Durations.LONGEST.plusDays(1));

    public static SleepAfter of(Duration time) {
        return new SleepAfter(time, false);
    }

    @Override
    public String toString() {
        return learned ? "auto" : equals(NEVER) ? "never" : Durations.show(time);
    }
}
