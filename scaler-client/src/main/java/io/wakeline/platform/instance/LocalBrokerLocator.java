package io.wakeline.platform.instance;

import io.wakeline.app.BrokerId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.broker.BrokerCredentials;
import io.wakeline.broker.BrokerLocation;
import io.wakeline.broker.BrokerLocator;
import io.wakeline.platform.Platform;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.BrokerAddress;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Finds the brokers that are local apps, so that a poll goes to the instance and neither wakes it nor counts as its
 * traffic. Thread-safe.
 */
public final class LocalBrokerLocator implements BrokerLocator, Platform.Watcher {
    private final Executor threads;

    /** The revisions that each {@code listen} port and each fixed {@code port} leads to. */
    private final Map<Integer, Map<RevisionId, Workload>> byPort = new HashMap<>();

    private final Map<RevisionId, Workload> workloads = new HashMap<>();
    private volatile int trafficPort;

    /** {@code threads} may block. */
    public LocalBrokerLocator(Executor threads) {
        this.threads = threads;
    }

    /** An SQS server may be reached there, by one of its {@code hosts}. */
    public void setTrafficPort(int port) {
        trafficPort = port;
    }

    @Override
    public synchronized void changed(Workload workload) {
        removed(workload.id());
        workloads.put(workload.id(), workload);
        portsOf(workload)
                .forEach(port ->
                        byPort.computeIfAbsent(port, first -> new HashMap<>()).put(workload.id(), workload));
    }

    @Override
    public synchronized void removed(RevisionId id) {
        Stream.ofNullable(workloads.remove(id))
                .flatMap(LocalBrokerLocator::portsOf)
                .forEach(port -> byPort.computeIfPresent(port, (same, some) -> {
                    some.remove(id);
                    return some.isEmpty() ? null : some;
                }));
    }

    private static Stream<Integer> portsOf(Workload workload) {
        Settings settings = workload.settings();
        return Stream.concat(
                settings.get(Keys.LISTEN).map(InetSocketAddress::getPort).stream(), settings.get(Keys.PORT).stream());
    }

    @Override
    public CompletionStage<BrokerLocation> locate(BrokerId id) {
        BrokerAddress broker = id.address();
        BrokerCredentials credentials = BrokerCredentials.of(broker, true);
        BrokerLocation elsewhere = new BrokerLocation.At(BrokerLocation.asWritten(broker), credentials);
        List<Workload> onItsPort = candidates(broker);
        if (onItsPort.isEmpty()) {
            return CompletableFuture.completedFuture(elsewhere);
        }
        return CompletableFuture.supplyAsync(
                () -> {
                    InetAddress host = new InetSocketAddress(broker.host(), broker.port()).getAddress();
                    List<Workload> app = onItsPort.stream()
                            .filter(one -> host != null && leadsTo(host, broker.port(), one))
                            .toList();
                    return app.isEmpty()
                            ? elsewhere
                            : BrokerLocation.ofApp(app, instance -> Optional.of(instance.address()), credentials);
                },
                threads);
    }

    private synchronized List<Workload> candidates(BrokerAddress broker) {
        return broker.kind().sqs() && broker.port() == trafficPort
                ? workloads.values().stream()
                        .filter(one -> one.settings().get(Keys.HOSTS).contains(broker.host()))
                        .toList()
                : List.copyOf(byPort.getOrDefault(broker.port(), Map.of()).values());
    }

    private static boolean leadsTo(InetAddress host, int port, Workload app) {
        return app.settings()
                .get(Keys.LISTEN)
                .filter(listen ->
                        listen.getPort() == port && !listen.getAddress().isAnyLocalAddress())
                .map(listen -> listen.getAddress().equals(host))
                .orElseGet(() -> isOwn(host));
    }

    private static boolean isOwn(InetAddress host) {
        try {
            return host.isLoopbackAddress()
                    || host.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(host) != null;
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }
}
