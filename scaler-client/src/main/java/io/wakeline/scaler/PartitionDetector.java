package io.wakeline.scaler;

import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.collect.Peer;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Notices that the leader is the one who is cut off. It can still renew its Lease, but sees only its own share of the
 * load, so another should lead. With a single silent peer there is no telling which of the two is lost.
 */
public final class PartitionDetector {
    private static final long CONFIRM_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** If the lead comes back, the others really are gone, and giving it up again would only interrupt the scaler. */
    private static final long REPEAT_NANOS = TimeUnit.MINUTES.toNanos(1);

    private OptionalLong since = OptionalLong.empty();
    private OptionalLong lastGivenUp = OptionalLong.empty();

    /**
     * Whether to give up the lead now. One thread at a time may ask.
     *
     * @param health by the leader's last round; empty if this interceptor does not lead
     */
    public boolean shouldStepAside(List<Peer> others, List<InterceptorHealth> health, long now) {
        Set<String> silent = health.stream()
                .filter(one -> one.state() == InterceptorHealth.State.SKIPPED)
                .map(InterceptorHealth::name)
                .collect(Collectors.toSet());
        List<Peer> candidates = others.stream()
                .filter(peer -> peer.ready() && !peer.terminating())
                .toList();
        if (candidates.size() < 2 || !candidates.stream().allMatch(peer -> silent.contains(peer.name()))) {
            since = OptionalLong.empty();
            return false;
        }
        since = OptionalLong.of(since.orElse(now));
        if (now - since.getAsLong() < CONFIRM_NANOS
                || (lastGivenUp.isPresent() && now - lastGivenUp.getAsLong() < REPEAT_NANOS)) {
            return false;
        }
        lastGivenUp = OptionalLong.of(now);
        return true;
    }
}
