package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;

import io.fabric8.kubernetes.client.Watcher;
import io.wakeline.app.BrokerId;
import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Instance;
import io.wakeline.app.QueueReader;
import io.wakeline.app.QueueReading;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.settings.value.QueueAddress;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.sync.SyncCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kubernetes as one interceptor sees it: in order, late, and not at all while its watch is lost. */
final class FakePlatform implements Platform {
    /** One of Wakeline's own pods. */
    record InterceptorPod(String name, String incarnation, boolean ready, boolean terminating) {
        boolean fit() {
            return ready && !terminating;
        }
    }

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final SimulatedInterceptor node;
    private final List<Watcher> watchers = new ArrayList<>();
    private final Map<RevisionId, Workload> seen = new HashMap<>();
    private final Set<String> probed = new HashSet<>();
    private final Set<String> busyChecks = new HashSet<>();
    private List<InterceptorPod> interceptorPods = List.of();
    private final Map<FakeDeployment, Optional<String>> lenderByApp = new HashMap<>();
    private long lastDelivery;
    private boolean lost = true;

    long lostUntil;
    long listArrivesAt;

    FakePlatform(SimulatedCluster cluster, SimulatedInterceptor node) {
        this.cluster = cluster;
        this.time = cluster.time;
        this.node = node;
    }

    /** Whether its watch is lost, or was at that time or so shortly before it that the new list had not arrived. */
    boolean staleAt(long when) {
        return lost || listArrivesAt >= when;
    }

    void loseWatch(long span) {
        lostUntil = Math.max(lostUntil, time.now() + span);
        if (!lost) {
            lost = true;
            list(() -> {});
        }
    }

    /** Reads everything afresh as soon as it can, and so skips the states in between. */
    void list(Runnable then) {
        if (time.now() < lostUntil || !cluster.api.reachableFrom(node)) {
            node.loop.after(500 * MS, () -> list(then));
            return;
        }
        lost = false;
        send(cluster.interceptorPods());
        node.store.catchUp();
        cluster.apps.values().forEach(app -> send(app.workload()));
        deliver(then);
        listArrivesAt = lastDelivery;
    }

    void send(List<InterceptorPod> next) {
        deliver(() -> {
            interceptorPods = next;
            lenderByApp.clear();
            cluster.limits.checkLenders();
        });
    }

    void send(Workload truth) {
        if (cluster.app(truth.id()).deleted) {
            deliver(() -> watchers.forEach(watcher -> watcher.removed(truth.id())));
            return;
        }
        deliver(() -> {
            Workload workload = withOwnProbes(truth);
            // Queued like the watchers' own work, so that this is always what the scaler has.
            node.loop.execute(() -> {
                seen.put(workload.id(), workload);
                node.scalerChecker.onWorkload(workload);
            });
            watchers.forEach(watcher -> watcher.changed(workload));
        });
    }

    void deliver(Runnable update) {
        if (!lost) {
            lastDelivery = Math.max(lastDelivery, time.now() + cluster.watchLag.getAsLong());
            node.loop.after(lastDelivery - time.now(), update);
        }
    }

    /** An interceptor probes a starting pod only while it holds requests. */
    private Workload withOwnProbes(Workload truth) {
        List<Instance> instances = new ArrayList<>();
        for (Instance instance : truth.instances()) {
            if (instance.phase() != Instance.Phase.EARLY) {
                probed.remove(instance.id());
            } else if (!node.queueChecker(cluster.app(truth.id())).held.isEmpty()) {
                probed.add(instance.id());
            }
            boolean unnoticed = instance.phase() == Instance.Phase.EARLY && !probed.contains(instance.id());
            instances.add(unnoticed ? instance.in(Instance.Phase.STARTING) : instance);
        }
        return new Workload(
                truth.revision(),
                truth.replicas(),
                truth.version(),
                instances,
                truth.obstacle(),
                truth.retired(),
                truth.traits(),
                truth.pause());
    }

    @Nullable
    Workload of(FakeDeployment app) {
        return seen.get(app.id);
    }

    List<InterceptorPod> interceptorPods() {
        return interceptorPods;
    }

    /** Its calls to itself pass through {@link FakePeerNetwork} too, with no delay, so that they are checked and counted. */
    List<Peer> peers(Peer self) {
        node.scalerChecker.onPeers(interceptorPods);
        Peer own = new Peer(self.name(), self.incarnation(), syncWith(node.name), self.ready(), self.terminating());
        Stream<Peer> others = otherPods()
                .map(pod ->
                        new Peer(pod.name(), pod.incarnation(), syncWith(pod.name()), pod.ready(), pod.terminating()));
        return Stream.concat(Stream.of(own), others).toList();
    }

    private SyncCall syncWith(String name) {
        return orders -> cluster.network.sync(node, name, orders);
    }

    List<LenderCandidate> lenders(LenderCandidate self) {
        LenderCandidate own = new LenderCandidate(self.name(), self.incarnation(), self.eligible(), slotRequest -> {
            cluster.network.lendCalls++;
            return self.lend().lend(slotRequest);
        });
        Stream<LenderCandidate> others = otherPods()
                .map(pod -> new LenderCandidate(
                        pod.name(),
                        pod.incarnation(),
                        pod.fit(),
                        slotRequest -> cluster.network.lend(node, pod.name(), slotRequest)));
        return Stream.concat(Stream.of(own), others).toList();
    }

    /** The process that it takes for the revision's lender. Empty if it sees no other interceptor. */
    Optional<String> lenderOf(FakeDeployment app) {
        return lenderByApp.computeIfAbsent(app, same -> {
            List<LenderCandidate> all =
                    lenders(new LenderCandidate(node.name, node.toString(), ownPodIsFit(), node.interceptor));
            return Optional.of(LenderCandidate.lenderOf(app.id, all).incarnation())
                    .filter(any -> all.size() > 1);
        });
    }

    boolean ownPodIsFit() {
        return interceptorPods.stream().anyMatch(pod -> pod.name().equals(node.name) && pod.fit());
    }

    private Stream<InterceptorPod> otherPods() {
        return interceptorPods.stream().filter(pod -> !pod.name().equals(node.name));
    }

    @Override
    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    @Override
    public void unreachable(RevisionId id, String instance) {
        cluster.app(id).pod(instance).unreachableReports++;
    }

    @Override
    public CompletionStage<BusyAnswer> checkBusy(RevisionId id, String instance) {
        String check = instance + " in term " + node.scalerChecker.epoch();
        time.require(busyChecks.add(check), () -> node + " has two busy checks of " + check);
        CompletableFuture<BusyAnswer> answer = new CompletableFuture<>();
        FakeDeployment app = cluster.app(id);
        app.jobs.check(
                app.pod(instance),
                given -> node.loop.execute(() -> {
                    busyChecks.remove(check);
                    answer.complete(given);
                }));
        return answer;
    }

    @Override
    public QueueReader queues() {
        return new QueueReader() {
            @Override
            public CompletionStage<List<QueueReading>> read(BrokerId broker, List<QueueAddress> queues) {
                return cluster.broker(broker.address().host()).read(node, queues);
            }

            @Override
            public void disconnect(BrokerId broker) {
                cluster.broker(broker.address().host()).connected.remove(node);
            }
        };
    }

    @Override
    public void publish(RevisionId id, RevisionNotice notice) {
        FakeDeployment app = cluster.app(id);
        time.note(node + " says of " + app + ": " + notice.message());
        app.notices.add(notice);
        node.scalerChecker.onNotice(app, notice);
    }

    @Override
    public void publishForEnvironment(String namespace, RevisionNotice notice) {
        time.note(node + " says of the environment: " + notice.message());
        cluster.environment.notices.add(notice);
    }

    @Override
    public void prepareToSleep(String namespace) {
        cluster.environment.prepareToSleep();
    }

    @Override
    public CompletionStage<Platform.Write> wake(RevisionId id) {
        FakeDeployment app = cluster.app(id);
        QueueChecker checker = node.queueChecker(app);
        checker.wakesUnderWay++;
        ReplicaWrite wake = new ReplicaWrite(checker.queue().workload().wakeSize(), Set.of(), node);
        wake.wake = true;
        return cluster.api
                .send(node, app, wake, () -> app.replicas == 0)
                .whenComplete((write, failure) -> checker.wakeEnded());
    }

    @Override
    public CompletionStage<Platform.Write> resize(RevisionId id, long version, int replicas, Set<String> victims) {
        return send(cluster.app(id), version, new ReplicaWrite(replicas, victims, node));
    }

    @Override
    public CompletionStage<Platform.Write> pause(RevisionId id, long version) {
        ReplicaWrite write = new ReplicaWrite(0, Set.of(), node);
        write.pauses = true;
        return send(cluster.app(id), version, write);
    }

    private CompletionStage<Platform.Write> send(FakeDeployment app, long version, ReplicaWrite write) {
        Workload from = Objects.requireNonNull(of(app));
        node.scalerChecker.onWrite(app, from, write);
        CompletionStage<Platform.Write> answer = cluster.api.send(node, app, write, () -> app.version() == version);
        if (write.replicas < from.replicas()) {
            cluster.onLowering.accept(node, app);
        }
        return answer;
    }
}
