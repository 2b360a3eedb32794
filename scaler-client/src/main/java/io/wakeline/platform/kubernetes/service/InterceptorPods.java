package io.wakeline.platform.kubernetes.service;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.InstallationId;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.scaler.collect.DiscoveredPeer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The installation's own Pods. Not Endpoints, which leave out one that is draining and still has requests. Thread-safe. */
public final class InterceptorPods {
    /**
     * One interceptor's Pod.
     *
     * @param graceEnds by this process's clock, if it is terminating
     */
    public record InterceptorPod(
            String name,
            String uid,
            int restarts,
            List<InetAddress> ips,
            String node,
            boolean ready,
            OptionalLong graceEnds) {}

    private final ClusterContext cluster;
    private final Map<String, InterceptorPod> pods = new ConcurrentSkipListMap<>();

    public InterceptorPods(ClusterContext cluster) {
        this.cluster = cluster;
        InstallationId installation = cluster.installation();
        Consumer<Pod> offer = cluster.watches()
                .add(Pod::new, List.of(installation.namespace()), installation.labels(), this::changed);
        // Behind a stalled watch, a new interceptor's requests would be missing from the counts with nobody knowing.
        String own = ObjectRef.Kind.POD.path(installation.namespace()) + installation.query();
        ApiClient api = cluster.api();
        Consumer<ApiClient.Reply> offerAll =
                reply -> api.parse(reply, PodList.class).getItems().forEach(offer);
        cluster.every(Duration.ofSeconds(3), () -> api.get(own).thenAcceptAsync(offerAll));
    }

    private void changed(String key, Optional<Pod> pod) {
        pods.compute(key, (same, old) -> pod.flatMap(one -> read(one, old)).orElse(null));
    }

    private Optional<InterceptorPod> read(Pod pod, @Nullable InterceptorPod before) {
        PodStatus status = pod.getStatus();
        if (status == null || PodView.ip(status).isEmpty() || PodView.finished(status)) {
            return Optional.empty();
        }
        long grace = Objects.requireNonNullElse(pod.getMetadata().getDeletionGracePeriodSeconds(), 0L);
        // Counted from when we first saw it, which is never too early, whatever the API server's clock says.
        OptionalLong graceEnds = pod.getMetadata().getDeletionTimestamp() == null
                ? OptionalLong.empty()
                : before != null && before.graceEnds().isPresent()
                        ? before.graceEnds()
                        : OptionalLong.of(cluster.clock().nanos() + TimeUnit.SECONDS.toNanos(grace));

        return Optional.of(new InterceptorPod(
                pod.getMetadata().getName(),
                pod.getMetadata().getUid(),
                PodView.restarts(status.getContainerStatuses()),
                PodView.ips(status),
                Objects.toString(pod.getSpec().getNodeName(), ""),
                PodView.hasCondition(status, "Ready"),
                graceEnds));
    }

    /** Those that have an address and may still be running, this one included. */
    public List<InterceptorPod> all() {
        long now = cluster.clock().nanos();
        return pods.values().stream()
                .filter(pod -> pod.graceEnds().isEmpty() || pod.graceEnds().getAsLong() - now > 0)
                .toList();
    }

    /** All but this one. Each listens for its peers on the same port. */
    public List<DiscoveredPeer> others(int peerPort) {
        return all().stream()
                .filter(pod -> !pod.name().equals(cluster.installation().self()))
                .map(pod -> new DiscoveredPeer(
                        pod.name(),
                        pod.uid() + "/" + pod.restarts(),
                        new InetSocketAddress(pod.ips().get(0), peerPort),
                        pod.ready(),
                        pod.graceEnds().isPresent()))
                .toList();
    }
}
