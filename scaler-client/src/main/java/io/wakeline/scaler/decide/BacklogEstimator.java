package io.wakeline.scaler.decide;

/**
 * What is known of how long a revision's requests take, which keeps its waiting requests from counting as load in full.
 * 100 requests a second that wait 20 s for a start are 2,000 held, yet at 50 ms each they need only 10 slots: 5 for
 * the arrivals, and 5 to clear the backlog within another 20 s.
 *
 * @param busySeconds time in flight, with the older part faded; requests that hang add to it before they end
 * @param completions faded in the same way
 * @param stalledSeconds how long requests have been in flight with none ending
 */
public record BacklogEstimator(double busySeconds, double completions, double stalledSeconds) {
    public static final BacklogEstimator UNKNOWN = new BacklogEstimator(0, 0, 0);

    /** In seconds with traffic, so that what was learned outlasts a sleep. */
    private static final double MEMORY_SECONDS = 30;

    /** Learns from an interval's average requests in flight and completions for each second. */
    public BacklogEstimator learn(double inFlight, double completionRate, double seconds) {
        if (inFlight == 0 && completionRate == 0) {
            return this;
        }
        double kept = Math.exp(-seconds / MEMORY_SECONDS);
        return new BacklogEstimator(
                busySeconds * kept + inFlight * seconds,
                completions * kept + completionRate * seconds,
                completionRate > 0 ? 0 : stalledSeconds + seconds);
    }

    /**
     * The concurrency to size for, from an interval's averages. It never exceeds the requests that were there.
     *
     * @param capacity what the ready instances should carry; more in flight than that is only the backlog draining
     */
    public double demand(double held, double inFlight, double arrivalRate, double startSeconds, double capacity) {
        if (held == 0 || completions <= 0) {
            return held + inFlight;
        }
        // After thousands of quick requests, the average would need minutes to notice slow ones that fill every slot.
        double service = Math.max(busySeconds / completions, stalledSeconds);
        double needed = arrivalRate * service + held * service / Math.max(1, startSeconds);
        return Math.min(held + inFlight, Math.max(needed, Math.min(inFlight, capacity)));
    }
}
