package io.wakeline.hold;

import io.wakeline.settings.Keys;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a route points to: the queues of the revisions that share an app's traffic. Immutable. */
public final class TrafficSplit {
    /** A queue, and its relative share. One with none is a standby. */
    public record Share(RevisionQueue queue, int weight) {}

    private final List<Share> shares;
    private final long total;
    private final @Nullable String revisionCookie;
    private final @Nullable String instanceCookie;
    final long routeVersion;

    /**
     * At least one share must have a weight.
     *
     * @param routeVersion of the route table that this is part of; a later table has a higher one
     */
    public TrafficSplit(
            List<Share> shares, Optional<String> revisionCookie, Optional<String> instanceCookie, long routeVersion) {
        this.routeVersion = routeVersion;
        this.shares = List.copyOf(shares);
        this.total = shares.stream().mapToLong(Share::weight).sum();
        this.revisionCookie = revisionCookie.orElse(null);
        this.instanceCookie = instanceCookie.orElse(null);
    }

    public static TrafficSplit of(RevisionQueue only, long routeVersion) {
        Optional<String> instanceCookie = only.workload().settings().get(Keys.STICKY_INSTANCE);
        return new TrafficSplit(List.of(new Share(only, 1)), Optional.empty(), instanceCookie, routeVersion);
    }

    /** The name of the cookie of {@code sticky-cookie}. */
    public @Nullable String revisionCookie() {
        return revisionCookie;
    }

    /** The name of the cookie of {@code sticky-instance}. */
    public @Nullable String instanceCookie() {
        return instanceCookie;
    }

    public boolean hasChoice() {
        return shares.size() > 1;
    }

    /** The first queue that has traffic and matches. */
    public @Nullable RevisionQueue find(Predicate<RevisionQueue> matches) {
        for (Share share : shares) {
            if (share.weight() > 0 && matches.test(share.queue())) {
                return share.queue();
            }
        }
        return null;
    }

    /** Of the queues that have traffic. */
    public int instancesInRotation() {
        int instances = 0;
        for (Share share : shares) {
            instances += share.weight() > 0 ? share.queue().instancesInRotation() : 0;
        }
        return instances;
    }

    /** Whether no queue would take a request, not even a standby. */
    public boolean isRejecting(long now) {
        return shares.stream().allMatch(share -> share.queue().isRejecting(now));
    }

    /** The queues that have traffic. */
    public List<RevisionQueue> serving() {
        return shares.stream()
                .filter(share -> share.weight() > 0)
                .map(Share::queue)
                .toList();
    }

    /** Calls {@link #pick(double)} with a random number. */
    public RevisionQueue pick() {
        return hasChoice()
                ? pick(ThreadLocalRandom.current().nextDouble())
                : shares.get(0).queue();
    }

    /**
     * A queue by weight.
     *
     * @param random from 0 up to 1
     */
    public RevisionQueue pick(double random) {
        long left = (long) (random * (double) total);
        for (Share share : shares) {
            left -= share.weight();
            if (left < 0) {
                return share.queue();
            }
        }
        throw new IllegalArgumentException("Not below 1: " + random);
    }

    /** Where a request goes that a failing revision has rejected: to the largest share that is not failing too. */
    public @Nullable RevisionQueue standInFor(RevisionQueue failing, long now) {
        return shares.stream()
                .filter(share -> share.queue() != failing && !share.queue().isRejecting(now))
                .max(Comparator.comparingInt(Share::weight))
                .map(Share::queue)
                .orElse(null);
    }
}
