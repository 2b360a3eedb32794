package io.wakeline.scaler.collect;

import io.wakeline.sync.RevisionCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One revision's counts, summed over the interceptors. While one is silent, its last counts are among them.
 *
 * @param lastActive by the collector's clock; empty if no report has told of a request
 * @param reported each interceptor's requests in flight by instance id. Only a scale-in needs their sum
 */
public record RevisionUsage(
        int held,
        int inFlight,
        IntervalLoad load,
        OptionalLong lastActive,
        List<Map<String, Integer>> reported,
        Optional<RevisionCounts.Cause> wokenBy) {
    public static final RevisionUsage NONE =
            new RevisionUsage(0, 0, IntervalLoad.NONE, OptionalLong.empty(), List.of(), Optional.empty());

    /** Requests in flight by instance id, leaving out zeroes. */
    public Map<String, Integer> busy() {
        Map<String, Integer> sum = new HashMap<>();
        reported.forEach(one -> one.forEach((instance, count) -> sum.merge(instance, count, Integer::sum)));
        return sum;
    }

    public RevisionUsage plus(RevisionUsage other) {
        List<Map<String, Integer>> both = new ArrayList<>(reported.size() + other.reported.size());
        both.addAll(reported);
        both.addAll(other.reported);
        boolean later = lastActive.isEmpty()
                || (other.lastActive.isPresent() && other.lastActive.getAsLong() - lastActive.getAsLong() > 0);
        long wokenAgo = wokenBy.map(RevisionCounts.Cause::agoNanos).orElse(-1L);
        return new RevisionUsage(
                held + other.held,
                inFlight + other.inFlight,
                load.plus(other.load),
                later ? other.lastActive : lastActive,
                both,
                other.wokenBy.filter(theirs -> theirs.agoNanos() > wokenAgo).or(() -> wokenBy));
    }
}
