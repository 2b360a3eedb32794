package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.app.RevisionId;
import io.wakeline.hold.RequestBudgets;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.SharedBudget;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.interceptor.Interceptor;
import io.wakeline.interceptor.QueueObserver;
import io.wakeline.interceptor.WakeRequester;
import io.wakeline.scaler.Scaler;
import io.wakeline.scaler.Waker;
import io.wakeline.scaler.autosleep.TrafficHistoryStore;
import io.wakeline.scaler.rollout.RolloutStore;
import io.wakeline.scaler.status.NoticeReporter;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ScalerOrders;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One Wakeline process: the real parts, wired as {@code Server} wires them, and its life in a pod. */
final class Node implements QueueObserver {
    private static final long BRIEFING_PATIENCE = 5 * SECOND;
    private static final long GRACE = 30 * SECOND;

    /** Its pod's, which a restart keeps. */
    final String name;

    final Loop loop;
    final View view;
    final SharedStore.Copy store;
    final RolloutStore rolloutStore;
    final Witness witness;
    final Lease.Claim claim;
    final Interceptor interceptor;
    final Scaler scaler;
    final Map<RevisionId, Desk> desks = new LinkedHashMap<>();
    final Set<Request> requests = new LinkedHashSet<>();
    /** When it first had orders from a scaler that knew of each drain. */
    final Map<DrainOrder, Long> couldKnow = new HashMap<>();

    /** Whether clients are sent to it. */
    boolean serving;

    long silentUntil;
    long apiCutUntil;

    private final World world;
    private final Timeline time;
    private final String process;
    private ScalerOrders newest = ScalerOrders.NONE;
    private boolean stopping;

    Node(World world, String name, int number) {
        this.world = world;
        this.time = world.time;
        this.name = name;
        this.process = name + "." + number;
        loop = new Loop(time);
        view = new View(world, this);
        witness = new Witness(world, this);
        claim = world.lease.new Claim(this);
        NoticeReporter notices = new NoticeReporter(view);
        store = world.store.new Copy(this);
        rolloutStore = new RolloutStore(store, true, loop);
        scaler = new Scaler(
                view,
                claim,
                view,
                rolloutStore,
                new TrafficHistoryStore(world.history, Duration.ofMinutes(15), loop, loop),
                notices,
                loop,
                loop);
        WakeRequester wakeRequester = new WakeRequester(
                new Waker(view, notices, loop), scaler::nudge, id -> {}, this::accepts, this, loop, loop);
        RequestBudgets budgets = new RequestBudgets(new SharedBudget(1 << 30), new SharedBudget(1 << 20));
        interceptor = new Interceptor(process, budgets, rolloutStore, wakeRequester, this, loop, loop);
    }

    void start() {
        time.note(this + " starts");
        interceptor.shareCaps(view::lenders);
        view.watch(interceptor);
        scaler.start();
        view.list(() -> interceptor.settled().thenRun(() -> {
            claim.keepTrying();
            interceptor.briefed().thenRun(this::serve);
            loop.after(BRIEFING_PATIENCE, this::serve);
        }));
    }

    private void serve() {
        if (!serving && !stopping) {
            serving = true;
            world.seat(name, true, false);
        }
    }

    boolean stopping() {
        return stopping;
    }

    /** Stops as on SIGTERM: because its pod is being deleted, or only its container restarted. */
    void stop(boolean podDeleted, Runnable then) {
        time.note(this + " is told to stop");
        stopping = true;
        world.seat(name, false, podDeleted);
        loop.execute(() -> interceptor.enter(CountsReport.Stage.DRAINING));
        long deadline = time.now() + GRACE;
        loop.after(SECOND, () -> {
            serving = false;
            finish(deadline, then);
        });
    }

    private void finish(long deadline, Runnable then) {
        if (!requests.isEmpty() && time.now() < deadline) {
            loop.after(100 * MS, () -> finish(deadline, then));
            return;
        }
        interceptor.turnAway().thenRun(() -> {
            List.copyOf(requests).forEach(request -> request.end(Request.Outcome.CUT));
            interceptor.enter(CountsReport.Stage.FINISHED);
            loop.after(time.between(0, 2 * SECOND), () -> {
                if (world.lease.holder().equals(Optional.of(this)) && world.api.reachableFrom(this)) {
                    world.lease.free();
                }
                die();
                then.run();
            });
        });
    }

    /** Ends the process and leaves its pod as it is. */
    void die() {
        time.note(this + " is dead");
        serving = false;
        loop.kill();
        world.nodes.remove(this);
        List.copyOf(requests).forEach(request -> request.end(Request.Outcome.CUT));
    }

    void obeyed(ScalerOrders orders, Set<DrainOrder> known) {
        if (orders.epoch() > newest.epoch() || (orders.epoch() == newest.epoch() && orders.round() > newest.round())) {
            newest = orders;
            known.forEach(drain -> couldKnow.putIfAbsent(drain, time.now()));
        }
    }

    /** Whether it gives the revision a share of its app's traffic. */
    boolean routesTo(Deployment revision) {
        TrafficSplit route = interceptor.routes().find(revision.id.app());
        return route != null && route.pick(revision.id.name(), 0).id().equals(revision.id);
    }

    Desk desk(Deployment app) {
        return desks.computeIfAbsent(app.id, id -> new Desk(time, this, app));
    }

    private CompletionStage<Boolean> accepts(InetSocketAddress address) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        loop.after(
                MS,
                () -> answer.complete(world.apps.values().stream()
                        .flatMap(app -> app.pods.stream())
                        .anyMatch(pod -> pod.listening() && pod.id.equals(address.getHostString()))));
        return answer;
    }

    @Override
    public void opened(RevisionQueue queue) {
        desk(world.app(queue.id())).queue = queue;
    }

    @Override
    public void coldStartEnded(RevisionQueue queue, long coldStartNanos) {}

    @Override
    public void closed(RevisionQueue queue) {
        desks.remove(queue.id());
    }

    @Override
    public String toString() {
        return process;
    }
}
