package io.wakeline.platform.kubernetes.service;

import io.wakeline.platform.kubernetes.api.ClusterContext;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Tells when an interceptor that is stopping may stop listening: once no Service that is taken over has led to it for a
 * while. Belongs to the cluster's scheduler.
 *
 * @param slices a live view of all of Wakeline's
 */
record InterceptorHandover(ClusterContext cluster, InterceptorPods interceptors, Collection<ManagedSlice> slices) {
    /** With no interceptor to take over. It is for {@code wakeline release} to give the Services back. */
    private static final Duration LONGEST_WAIT_ALONE = Duration.ofMinutes(1);

    /** kube-proxy falls behind when all change at once. */
    private static final Duration SETTLING_FOR_EACH_SLICE = Duration.ofMillis(5);

    /** Completes no sooner than after {@code least}. Any thread may call. */
    CompletionStage<Void> finished(Duration least) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        long now = cluster.clock().nanos();
        cluster.scheduler()
                .execute(() -> awaitHandover(done, now + least.toNanos(), now + LONGEST_WAIT_ALONE.toNanos()));
        return done;
    }

    private void awaitHandover(CompletableFuture<Void> done, long earliest, long latestAlone) {
        long now = cluster.clock().nanos();
        Duration settling = TakeoverController.SETTLING.plus(SETTLING_FOR_EACH_SLICE.multipliedBy(slices.size()));
        long due = leadsToThisDeletedPod() ? Math.max(earliest, now + settling.toNanos()) : earliest;
        boolean alone =
                interceptors.all().stream().allMatch(pod -> pod.graceEnds().isPresent());
        if (now - due >= 0 || (alone && now - latestAlone >= 0)) {
            done.complete(null);
        } else {
            cluster.scheduler()
                    .after(
                            Duration.ofNanos(Math.min(due - now, 250_000_000)),
                            () -> awaitHandover(done, due, latestAlone));
        }
    }

    /** A pod whose container only restarts stays listed. */
    private boolean leadsToThisDeletedPod() {
        String self = cluster.installation().self();
        return interceptors.all().stream()
                        .anyMatch(pod ->
                                pod.name().equals(self) && pod.graceEnds().isPresent())
                && slices.stream()
                        .filter(ManagedSlice::takeover)
                        .flatMap(slice -> slice.endpoints().stream())
                        .anyMatch(endpoint -> endpoint.pod().equals(self));
    }
}
