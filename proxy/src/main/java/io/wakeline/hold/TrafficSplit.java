package io.wakeline.hold;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What a route points to: the queues of the revisions that share an app's traffic. Immutable. */
public final class TrafficSplit {
    /** A queue, and its relative share. One with none is a standby. */
    public record Share(RevisionQueue queue, int weight) {}

    private final List<Share> shares;
    private final long total;
    private final @Nullable String stickyCookie;
    final long routeVersion;

    /**
     * At least one share must have a weight.
     *
     * @param routeVersion of the route table that this is part of; a later table has a higher one
     */
    public TrafficSplit(List<Share> shares, Optional<String> stickyCookie, long routeVersion) {
        this.routeVersion = routeVersion;
        this.shares = List.copyOf(shares);
        this.total = shares.stream().mapToLong(Share::weight).sum();
        this.stickyCookie = stickyCookie.orElse(null);
    }

    public static TrafficSplit of(RevisionQueue only, long routeVersion) {
        return new TrafficSplit(List.of(new Share(only, 1)), Optional.empty(), routeVersion);
    }

    public @Nullable String stickyCookie() {
        return stickyCookie;
    }

    /** The queues that have traffic. */
    public List<RevisionQueue> serving() {
        return shares.stream()
                .filter(share -> share.weight() > 0)
                .map(Share::queue)
                .toList();
    }

    /** Calls {@link #pick(String, double)} with a random number. */
    public RevisionQueue pick(@Nullable String wanted) {
        return pick(wanted, shares.size() == 1 ? 0 : ThreadLocalRandom.current().nextDouble());
    }

    /**
     * The queue of the revision that a cookie names, if that has traffic, or else one by weight.
     *
     * @param random from 0 up to 1
     */
    public RevisionQueue pick(@Nullable String wanted, double random) {
        if (shares.size() == 1) {
            return shares.get(0).queue();
        }
        Share chosen = null;
        long left = (long) (random * (double) total);
        for (Share share : shares) {
            if (share.weight() > 0 && share.queue().id().name().equals(wanted)) {
                return share.queue();
            }
            left -= share.weight();
            chosen = chosen == null && left < 0 ? share : chosen;
        }
        return Objects.requireNonNull(chosen).queue();
    }

    /** Where a request goes that a failing revision has rejected: to the largest share that is not failing too. */
    public @Nullable RevisionQueue fallbackFor(RevisionQueue failing, long now) {
        return shares.stream()
                .filter(share -> share.queue() != failing && !share.queue().isRejecting(now))
                .max(Comparator.comparingInt(Share::weight))
                .map(Share::queue)
                .orElse(null);
    }
}
