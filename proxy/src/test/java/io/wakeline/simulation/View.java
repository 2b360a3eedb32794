package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MS;

import io.fabric8.kubernetes.client.Watcher;
import io.wakeline.app.Instance;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.slots.LenderCandidate;
import io.wakeline.sync.SyncCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Kubernetes as one interceptor sees it: in order, late, and not at all while its watch is lost. */
final class View implements Platform {
    /** One of Wakeline's own pods. */
    record Seat(String name, String life, boolean ready, boolean terminating) {
        boolean fit() {
            return ready && !terminating;
        }
    }

    private final World world;
    private final Timeline time;
    private final Node node;
    private final List<Watcher> watchers = new ArrayList<>();
    private final Map<RevisionId, Workload> seen = new HashMap<>();
    private final Set<String> probed = new HashSet<>();
    private List<Seat> seats = List.of();
    private long lastDelivery;
    private boolean lost = true;

    long lostUntil;
    /** When it last caught up after a lost watch. */
    long listedAt;

    View(World world, Node node) {
        this.world = world;
        this.time = world.time;
        this.node = node;
    }

    boolean lost() {
        return lost;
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
        if (time.now() < lostUntil || !world.api.reachableFrom(node)) {
            node.loop.after(500 * MS, () -> list(then));
            return;
        }
        lost = false;
        listedAt = time.now();
        send(world.seats());
        node.store.catchUp();
        world.apps.values().forEach(app -> send(app.workload()));
        deliver(then);
    }

    void send(List<Seat> next) {
        deliver(() -> seats = next);
    }

    void send(Workload truth) {
        if (world.app(truth.id()).deleted) {
            deliver(() -> watchers.forEach(watcher -> watcher.removed(truth.id())));
            return;
        }
        deliver(() -> {
            Workload workload = withOwnProbes(truth);
            // Queued like the watchers' own work, so that this is always what the scaler has.
            node.loop.execute(() -> {
                seen.put(workload.id(), workload);
                node.witness.sees(workload);
            });
            watchers.forEach(watcher -> watcher.changed(workload));
        });
    }

    void deliver(Runnable news) {
        if (!lost) {
            lastDelivery = Math.max(lastDelivery, time.now() + world.watchLag.getAsLong());
            node.loop.after(lastDelivery - time.now(), news);
        }
    }

    /** An interceptor probes a starting pod only while it holds requests. */
    private Workload withOwnProbes(Workload truth) {
        List<Instance> instances = new ArrayList<>();
        for (Instance instance : truth.instances()) {
            if (instance.phase() != Instance.Phase.EARLY) {
                probed.remove(instance.id());
            } else if (!node.desk(world.app(truth.id())).held.isEmpty()) {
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
                truth.traits());
    }

    @Nullable
    Workload of(Deployment app) {
        return seen.get(app.id);
    }

    List<Seat> seats() {
        return seats;
    }

    /** Its calls to itself pass through {@link Network} too, with no delay, so that they are checked and counted. */
    List<Peer> peers(Peer self) {
        node.witness.lists(seats);
        Peer own = new Peer(self.name(), self.incarnation(), syncWith(node.name), self.ready(), self.terminating());
        Stream<Peer> others = otherSeats()
                .map(seat ->
                        new Peer(seat.name(), seat.life(), syncWith(seat.name()), seat.ready(), seat.terminating()));
        return Stream.concat(Stream.of(own), others).toList();
    }

    private SyncCall syncWith(String name) {
        return orders -> world.network.sync(node, name, orders);
    }

    List<LenderCandidate> lenders(LenderCandidate self) {
        LenderCandidate own = new LenderCandidate(self.name(), self.life(), self.fit(), slotRequest -> {
            world.network.statements++;
            return self.lend().lend(slotRequest);
        });
        Stream<LenderCandidate> others = otherSeats()
                .map(seat -> new LenderCandidate(
                        seat.name(),
                        seat.life(),
                        seat.fit(),
                        slotRequest -> world.network.lend(node, seat.name(), slotRequest)));
        return Stream.concat(Stream.of(own), others).toList();
    }

    boolean ownPodIsFit() {
        return seats.stream().anyMatch(seat -> seat.name().equals(node.name) && seat.fit());
    }

    private Stream<Seat> otherSeats() {
        return seats.stream().filter(seat -> !seat.name().equals(node.name));
    }

    @Override
    public void watch(Watcher watcher) {
        watchers.add(watcher);
    }

    @Override
    public void unreachable(RevisionId id, String instance) {
        world.app(id).pod(instance).complaints++;
    }

    @Override
    public void publish(RevisionId id, RevisionNotice notice) {
        Deployment app = world.app(id);
        time.note(node + " says of " + app + ": " + notice.message());
        app.notices.add(notice);
        node.witness.says(app, notice);
    }

    @Override
    public CompletionStage<Platform.Write> wake(RevisionId id) {
        Deployment app = world.app(id);
        Desk desk = node.desk(app);
        desk.wakesUnderWay++;
        return world.api
                .send(node, app, new Change(1, Set.of(), node), () -> app.replicas == 0)
                .whenComplete((write, failure) -> desk.wakeEnded());
    }

    @Override
    public CompletionStage<Platform.Write> resize(RevisionId id, long version, int replicas, Set<String> victims) {
        Deployment app = world.app(id);
        Change write = new Change(replicas, victims, node);
        Workload from = Objects.requireNonNull(of(app));
        node.witness.writes(app, from, write);
        CompletionStage<Platform.Write> answer = world.api.send(node, app, write, () -> app.version() == version);
        if (replicas < from.replicas()) {
            world.onLowering.accept(node, app);
        }
        return answer;
    }
}
