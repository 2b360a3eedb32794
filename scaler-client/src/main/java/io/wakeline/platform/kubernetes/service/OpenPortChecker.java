package io.wakeline.platform.kubernetes.service;

import io.wakeline.probe.Prober;
import io.wakeline.time.Scheduler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/**
 * Finds out whether an interceptor listens on a Service's ports. It asks, because a connection to a port that carries
 * TCP would wake the app. Only one that does not answer, as an older release does not, is connected to. Belongs to the
 * scheduler.
 */
final class OpenPortChecker {
    private static final int FAILURES_BEFORE_CONNECTING = 3;

    /** What is known of one pod. */
    private static final class Interceptor {
        final Set<InetSocketAddress> open = new HashSet<>();

        /** Those that the call under way is for. Empty if there is none. */
        final Set<InetSocketAddress> pending = new HashSet<>();

        int failures;
    }

    private final Function<String, CompletionStage<Set<Integer>>> openPorts;
    private final Prober prober;
    private final Scheduler scheduler;
    private final Runnable onOpen;
    private final Map<String, Interceptor> byUid = new HashMap<>();

    /** {@code openPorts} asks the interceptor of that name. */
    OpenPortChecker(
            Function<String, CompletionStage<Set<Integer>>> openPorts,
            Prober prober,
            Scheduler scheduler,
            Runnable onOpen) {
        this.openPorts = openPorts;
        this.prober = prober;
        this.scheduler = scheduler;
        this.onOpen = onOpen;
    }

    void forgetAllBut(Set<String> uids) {
        byUid.keySet().retainAll(uids);
    }

    /** False until all are known to be open. It starts to find out about the others. */
    boolean allOpen(ManagedSlice.Endpoint endpoint, Collection<Integer> ports) {
        Interceptor interceptor = byUid.computeIfAbsent(endpoint.uid(), uid -> new Interceptor());
        InetAddress ip = endpoint.ip();
        List<InetSocketAddress> unknown = ports.stream()
                .map(port -> new InetSocketAddress(ip, port))
                .filter(address -> !interceptor.open.contains(address))
                .toList();
        boolean asking = !interceptor.pending.isEmpty();
        interceptor.pending.addAll(unknown);
        if (!unknown.isEmpty() && !asking) {
            ask(interceptor, endpoint.pod());
        }
        return unknown.isEmpty();
    }

    private void ask(Interceptor interceptor, String pod) {
        scheduler.whenDone(openPorts.apply(pod), (ports, failure) -> {
            interceptor.failures = ports == null ? interceptor.failures + 1 : 0;
            for (InetSocketAddress address : interceptor.pending) {
                if (ports != null && ports.contains(address.getPort())) {
                    opened(interceptor, address);
                } else if (interceptor.failures >= FAILURES_BEFORE_CONNECTING) {
                    connect(interceptor, address);
                }
            }
            interceptor.pending.clear();
        });
    }

    private void connect(Interceptor interceptor, InetSocketAddress address) {
        scheduler.whenDone(prober.accepts(address, Prober.CONNECT_TIMEOUT), (accepts, failure) -> {
            if (Boolean.TRUE.equals(accepts)) {
                opened(interceptor, address);
            }
        });
    }

    private void opened(Interceptor interceptor, InetSocketAddress address) {
        interceptor.open.add(address);
        onOpen.run();
    }
}
