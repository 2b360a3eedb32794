package io.wakeline.platform.kubernetes.probe;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.wakeline.platform.kubernetes.view.ProbeView;
import io.wakeline.probe.Probe;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.Prober;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs one of a pod's probes by the kubelet's rules. It connects to no address but the pod's, whatever the answer. */
record PodProbe(Prober prober, InetAddress ip, ProbeView check) {
    private static final int MAX_REQUESTS = 10;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

    /** Always completes normally, within the probe's timeout. */
    CompletableFuture<Boolean> passes() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(Math.max(1, check.timeoutSeconds()));
        return completedFuture(ProbeTarget.first(check))
                .thenCompose(target -> switch (check.kind()) {
                    case TCP -> prober.accepts(new InetSocketAddress(ip, target.port()), Prober.CONNECT_TIMEOUT);
                    case HTTP, HTTPS -> get(target, 1, deadline);
                    case GRPC ->
                        send(Probe.Kind.GRPC_HEALTH, check.target(), target, deadline)
                                .thenApply(result -> result.grpcServing()
                                        && "0".equals(result.headers().get("grpc-status")));
                    case KUBELET -> completedFuture(false);
                })
                .exceptionally(badLocation -> false);
    }

    private CompletableFuture<Boolean> get(ProbeTarget target, int number, long deadline) {
        Probe.Kind kind = target.secure() ? Probe.Kind.HTTPS : Probe.Kind.HTTP;
        return send(kind, target.path(), target, deadline).thenCompose(result -> {
            String location = result.headers().getOrDefault("location", "");
            if (result.outcome() != ProbeResult.Outcome.ANSWERED) {
                return completedFuture(false);
            }
            if (!REDIRECTS.contains(result.status()) || location.isEmpty()) {
                return completedFuture(result.status() >= 200 && result.status() < 400);
            }
            // The kubelet follows redirects within the pod, and takes one to another host for a pass.
            return target.follow(ip, location)
                    .map(next -> number < MAX_REQUESTS ? get(next, number + 1, deadline) : completedFuture(false))
                    .orElse(completedFuture(true));
        });
    }

    private CompletableFuture<ProbeResult> send(Probe.Kind kind, String what, ProbeTarget target, long deadline) {
        // No draining: an app that serves one connection at a time waits for this one to close before the next.
        Probe probe = new Probe(kind, what, headers(target), false);
        return prober.probe(
                new InetSocketAddress(ip, target.port()), probe, Duration.ofNanos(deadline - System.nanoTime()));
    }

    /** The probe's own, and the kubelet's for those that it lacks. An empty value turns one of the kubelet's off. */
    private List<Map.Entry<String, String>> headers(ProbeTarget target) {
        List<Map.Entry<String, String>> headers = new ArrayList<>(check.headers());
        headers.removeIf(header -> header.getKey().equalsIgnoreCase("host")
                && (!target.ownHost() || header.getValue().isEmpty()));
        addIfAbsent(headers, "host", ProbeTarget.literal(ip) + ":" + target.port());
        addIfAbsent(headers, "user-agent", "kube-probe/wakeline"); // Apps and their logs tell probes by this prefix.
        addIfAbsent(headers, "accept", "*/*");
        headers.removeIf(one -> one.getValue().isEmpty() && one.getKey().matches("(?i)accept|user-agent"));
        return headers;
    }

    private static void addIfAbsent(List<Map.Entry<String, String>> headers, String name, String value) {
        if (headers.stream().noneMatch(header -> header.getKey().equalsIgnoreCase(name))) {
            headers.add(Map.entry(name, value));
        }
    }
}
