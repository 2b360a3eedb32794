package io.wakeline.simulation;

/**
 * The cases in which a check may fail, and how often. In each run, and over each set of seeds, an excuse may be used
 * {@code allowance} times plus {@code percent} of the times that its check applied. The percentage is about twice
 * what 600 seeds need, and the allowance half as much again as their worst stretch needs on top. The checkers test each
 * excuse's cause and time.
 */
enum Excuse {
    /** Someone else lowered the replicas. */
    ANOTHER_WRITER(Check.REMOVAL, 30, 6),
    /** A pod that was to stay became unready after the write, so Kubernetes removed it in place of the drained one. */
    UNREADY_AFTER_WRITE(Check.REMOVAL, 5, 0.2),
    /** The scaler had not seen the interceptor or took it for dead, and nobody has told it of the drain in time. */
    UNINFORMED_INTERCEPTOR(Check.REMOVAL, 12, 0.4),
    /** A lowering was undone at once, and an interceptor that then lost its watch ended the drain. */
    WATCH_LOST_AFTER_UNDO(Check.REMOVAL, 3, 0.05),
    /** The leader has never seen the pod ready, and its busy check failed after a progress deadline of that. */
    TAKEN_FOR_FAILED_START(Check.REMOVAL_AFTER_JOB, 2, 0.1),
    /** An interceptor that still runs was taken for dead, after 30 s of being both silent and not ready. */
    TAKEN_FOR_DEAD(Check.LOWERING, 9, 0.8),
    /** It missed its progress deadline, and so goes to zero. */
    FAILED_BELOW_MIN_SCALE(Check.MIN_SCALE, 5, 10),
    /** It has been replaced, or has no weight. */
    NO_TRAFFIC_BELOW_MIN_SCALE(Check.MIN_SCALE, 5, 60),
    FAILED_SLEEPS_EARLY(Check.SLEEP, 8, 3),
    NO_TRAFFIC_SLEEPS_EARLY(Check.SLEEP, 6, 48),
    /** The revision has no ready pod, and one that it needs has none either. No random scenario has needs. */
    NEED_IS_DOWN(Check.SLEEP, 0, 0),
    /** A clock jumped ahead by at least what is missing from the wait. */
    CLOCK_JUMP(Check.SLEEP, 5, 0.4),
    /** A wake landed after its request had been served and the app had slept. Nothing shows who sent it. */
    LATE_WAKE(Check.OVERRULED, 3, 4),
    /** Two leaders overlapped, and one saw the raise of the other. */
    OTHER_LEADER(Check.OVERRULED, 2, 1),
    INTERCEPTOR_PAUSED(Check.LONG_WAIT, 180, 4),
    /** The interceptor has lost its watch, and so does not see that the pod is ready. */
    POD_NOT_SEEN(Check.LONG_WAIT, 320, 14),
    /** The pod is out of rotation for a write that may yet land. */
    POD_DRAINED(Check.LONG_WAIT, 130, 6),
    /** The interceptors do not have one lender that all of them reach, so each applies the limit alone. */
    LIMIT_APPLIED_ALONE(Check.CAPPED_GRANT, 140, 8),
    /** For the same cause, a slot is still lent to an interceptor that no longer uses it. */
    SLOT_NOT_RETURNED(Check.CAPPED_WAIT, 120, 0.8);

    final Check check;
    private final int allowance;
    private final double percent;

    Excuse(Check check, int allowance, double percent) {
        this.check = check;
        this.allowance = allowance;
        this.percent = percent;
    }

    long most(long applied) {
        return allowance + (long) (applied * percent / 100);
    }
}
