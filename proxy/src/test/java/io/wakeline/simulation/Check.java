package io.wakeline.simulation;

/** What the checkers judge. A set of seeds in which one of these hardly ever happens has not tested it, and fails. */
enum Check {
    /** A pod is removed with no request on it, and is given none afterwards. */
    REMOVAL(5, 3),
    /** The scaler removes a pod that has run jobs only once they have ended. */
    REMOVAL_AFTER_JOB(0.5, 10),
    /** A lowering has a certain Lease, a drain, a window of counts and every interceptor's report. */
    LOWERING(4, 3),
    /** A lowering of a revision that has a {@code min-scale} keeps to it. */
    MIN_SCALE(0.6, 25),
    /** A sleep comes only after {@code sleep-after} without a request. */
    SLEEP(1.5, 3),
    /** Another writer is blamed only if there has been one. */
    OVERRULED(0.15, 40),
    /** A request that is held at zero has a wake under way. */
    WAKE(2, 3),
    /** A request that has been held for seconds has no pod that could serve it. Judged once a second. */
    LONG_WAIT(2.5, 7),
    /** A request is rejected only for the cause that it is given. */
    REJECTION(0.4, 40),
    /** A request goes to a pod that is below {@code max-concurrency}, over all interceptors. */
    CAPPED_GRANT(15, 20),
    /** A request that waits at {@code max-concurrency} has no free slot to go to. Judged ten times a second. */
    CAPPED_WAIT(20, 20);

    private final double leastPerSeed;
    private final int seedsOfGrace;

    /**
     * States how often it must apply.
     *
     * @param leastPerSeed about a third of the average, in the scenario that has less of it
     * @param seedsOfGrace how many seeds may miss it, since each draws its own settings and faults
     */
    Check(double leastPerSeed, int seedsOfGrace) {
        this.leastPerSeed = leastPerSeed;
        this.seedsOfGrace = seedsOfGrace;
    }

    double least(long seeds) {
        return leastPerSeed * (seeds - seedsOfGrace);
    }
}
