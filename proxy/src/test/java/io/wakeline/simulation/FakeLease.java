package io.wakeline.simulation;

import io.wakeline.platform.Leadership;
import io.wakeline.platform.kubernetes.api.LeaseLeadership;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The Lease, and the election on it by the rules and timings of {@link LeaseLeadership}. A holder learns that it has
 * lost it only when it next reaches the API server, or by its own clock.
 */
final class FakeLease {
    private final SimulatedCluster cluster;
    private @Nullable SimulatedInterceptor holder;
    private long version;

    FakeLease(SimulatedCluster cluster) {
        this.cluster = cluster;
    }

    Optional<SimulatedInterceptor> holder() {
        return Optional.ofNullable(holder).filter(node -> !node.loop.dead());
    }

    /** Frees it at once, as its holder does when it stops, or an operator who deletes it. */
    void free() {
        holder = null;
        version++;
    }

    /** One interceptor's part in the election. */
    final class Election implements Leadership {
        private final SimulatedInterceptor node;
        private OptionalLong term = OptionalLong.empty();
        private OptionalLong asideSince = OptionalLong.empty();
        private long renewedAt;
        private long seenVersion = -1;
        private long seenAt;
        private boolean reachable;
        private boolean resigned;

        Election(SimulatedInterceptor node) {
            this.node = node;
        }

        void poll() {
            OptionalLong before = epoch();
            reachable = cluster.api.reachableFrom(node);
            if (reachable && !resigned) {
                acquireOrRenew();
            }
            node.loop.after(
                    epoch().isPresent() && reachable ? LeaseLeadership.RENEW : LeaseLeadership.POLL, this::poll);
            if (!epoch().equals(before)) {
                node.scaler.requestRound();
            }
        }

        private void acquireOrRenew() {
            if (seenVersion != version) {
                seenVersion = version;
                seenAt = node.loop.nanos();
            }
            term = ours() ? epoch() : OptionalLong.empty();
            if (asideSince.isPresent() && within(LeaseLeadership.ASIDE_FOR, asideSince.getAsLong())) {
                release();
            } else if (holder == null || ours() || !within(LeaseLeadership.DURATION, seenAt)) {
                holder = node;
                version++;
                renewedAt = node.loop.nanos();
                if (term.isEmpty()) {
                    term = OptionalLong.of(version);
                    cluster.time.note(node + " leads in epoch " + version);
                }
            }
        }

        void stepAside() {
            cluster.time.note(node + " steps aside");
            asideSince = OptionalLong.of(node.loop.nanos());
        }

        void resign() {
            resigned = true;
            release();
            node.scaler.requestRound();
        }

        private void release() {
            term = OptionalLong.empty();
            if (ours() && cluster.api.reachableFrom(node)) {
                free();
            }
        }

        /** The Lease names a pod, so a restarted container takes it over at once. */
        private boolean ours() {
            return holder != null && holder.name.equals(node.name);
        }

        private boolean within(Duration span, long since) {
            return node.loop.nanos() - since < span.toNanos();
        }

        @Override
        public OptionalLong epoch() {
            return within(LeaseLeadership.DURATION, renewedAt) ? term : OptionalLong.empty();
        }

        @Override
        public boolean certain() {
            return term.isPresent() && reachable && within(LeaseLeadership.CERTAIN_FOR, renewedAt);
        }
    }
}
