package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.RevisionId;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.manual.ManualOrder;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.Keys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster with Wakeline in it. Left alone it has no traffic and no faults, and it always checks the promises. */
final class SimulatedCluster {
    /** The event log has the notices, with the time that matters. Kept here because the log manager's hold is weak. */
    private static final List<java.util.logging.Logger> SILENCED = Stream.of("scaler", "interceptor", "server")
            .map(name -> java.util.logging.Logger.getLogger("io.wakeline." + name))
            .toList();

    final VirtualTime time;
    final FakeApiServer api;
    final FakePeerNetwork network;
    final FakeLease lease;
    final FakeConfigMap store;
    final FakeConfigMap history;
    final FakeConfigMap orders;
    final FakeConfigMap savings;
    final CheckCounts counts = new CheckCounts();
    final RemovalChecker removals;
    final FakeEnvironment environment;
    final TurnChecker turns;
    final ConcurrencyLimitChecker limits;
    final Map<RevisionId, FakeDeployment> apps = new LinkedHashMap<>();
    private final Map<String, FakeBroker> brokers = new HashMap<>();

    /** The processes that are alive. */
    final List<SimulatedInterceptor> nodes = new ArrayList<>();

    final List<SimulatedInterceptor> allProcesses = new ArrayList<>();
    final List<SimulatedRequest> requests = new ArrayList<>();
    LongSupplier watchLag = () -> 5 * MS;
    /** Hears when a scaler orders a new drain, so that a fault or a request can be aimed at that moment. */
    BiConsumer<SimulatedInterceptor, FakeDeployment> onDrain = (scaler, app) -> {};
    /** The same for the moment when it has sent the write. */
    BiConsumer<SimulatedInterceptor, FakeDeployment> onLowering = (scaler, app) -> {};

    /** Until when some fault lasts. */
    long faultsUntil = -MINUTE;

    private final Map<String, FakePlatform.InterceptorPod> interceptorPods = new TreeMap<>();
    private final Map<String, String> incarnations = new HashMap<>();
    private int podsNamed;
    private int requestsNumbered;

    SimulatedCluster(long seed, int interceptors) {
        SILENCED.forEach(logger -> logger.setLevel(java.util.logging.Level.OFF));
        time = new VirtualTime(seed);
        api = new FakeApiServer(time);
        network = new FakePeerNetwork(this);
        lease = new FakeLease(this);
        store = new FakeConfigMap(this, "rollouts");
        history = new FakeConfigMap(this, "history");
        orders = new FakeConfigMap(this, "orders");
        savings = new FakeConfigMap(this, "savings");
        removals = new RemovalChecker(time, counts);
        environment = new FakeEnvironment(this);
        turns = new TurnChecker(this);
        new ProgressChecker(this).start();
        limits = new ConcurrencyLimitChecker(this);
        for (int i = 0; i < interceptors; i++) {
            addInterceptor();
        }
        time.await("all serve", 10 * SECOND, () -> serving().size() == interceptors);
    }

    /** Adds a sleeping revision, with settings such as {@code "max-scale=5 window=10s"}. */
    FakeDeployment deploy(String name, String settings) {
        return awaitKnown(add(RevisionId.of("sim", name, name), settings));
    }

    /** Adds a sleeping member of this size to the environment. */
    FakeDeployment deployMember(String name, int size, String settings) {
        FakeDeployment app = new FakeDeployment(this, RevisionId.of("sim", name, name), apps.size());
        app.environment = environment;
        app.autoscaler = WorkloadTraits.Autoscaler.NONE;
        app.size = size;
        app.parked = size == 0;
        apps.put(app.id, app);
        environment.members.add(app);
        app.set(settings);
        return awaitKnown(app);
    }

    private FakeDeployment awaitKnown(FakeDeployment app) {
        time.await(
                "all know " + app,
                10 * SECOND,
                () -> nodes.stream().allMatch(node -> node.queueChecker(app).queue != null));
        return app;
    }

    /** Adds a revision to the app "shop". A request for any of those goes wherever its interceptor routes it. */
    FakeDeployment addRevision(String name, String settings) {
        return add(RevisionId.of("sim", "shop", name), settings);
    }

    private FakeDeployment add(RevisionId id, String settings) {
        FakeDeployment app = new FakeDeployment(this, id, apps.size());
        apps.put(id, app);
        app.set(settings);
        return app;
    }

    /** Adds a revision that has just served its first request. */
    FakeDeployment awake(String settings) {
        FakeDeployment app = deploy("app", settings);
        send(app, MS);
        awaitAnswers(MINUTE);
        return app;
    }

    FakeBroker broker(String host) {
        return brokers.computeIfAbsent(host, first -> new FakeBroker(time, host));
    }

    Optional<FakeBroker> brokerOf(FakeDeployment app) {
        return app.settings.get(Keys.QUEUE).map(queue -> broker(queue.broker().host()));
    }

    FakeDeployment app(RevisionId id) {
        return Objects.requireNonNull(apps.get(id));
    }

    SimulatedInterceptor addInterceptor() {
        return startProcess("w" + ++podsNamed);
    }

    SimulatedInterceptor startProcess(String pod) {
        SimulatedInterceptor node = new SimulatedInterceptor(this, pod, allProcesses.size() + 1);
        nodes.add(node);
        allProcesses.add(node);
        incarnations.put(pod, node.toString());
        setInterceptorPod(pod, false, false);
        node.start();
        limits.checkLenders();
        return node;
    }

    void setInterceptorPod(String pod, boolean ready, boolean terminating) {
        time.note("pod " + pod + " is " + (terminating ? "terminating" : ready ? "Ready" : "not Ready"));
        interceptorPods.put(
                pod,
                new FakePlatform.InterceptorPod(
                        pod, Objects.requireNonNull(incarnations.get(pod)), ready, terminating));
        nodes.forEach(node -> node.platform.send(interceptorPods()));
    }

    void removeInterceptorPod(String pod) {
        time.note("pod " + pod + " is gone");
        interceptorPods.remove(pod);
        nodes.forEach(node -> node.platform.send(interceptorPods()));
    }

    List<FakePlatform.InterceptorPod> interceptorPods() {
        return List.copyOf(interceptorPods.values());
    }

    List<SimulatedInterceptor> serving() {
        return nodes.stream().filter(node -> node.serving).toList();
    }

    SimulatedInterceptor leader() {
        return lease.holder().orElseThrow();
    }

    SimulatedInterceptor follower() {
        return nodes.stream().filter(node -> node != leader()).findFirst().orElseThrow();
    }

    SimulatedRequest send(SimulatedInterceptor through, FakeDeployment app, long service) {
        SimulatedRequest request = new SimulatedRequest(this, through, app, service);
        requests.add(request);
        return request;
    }

    /** Through any interceptor that serves, if there is one. */
    Optional<SimulatedRequest> send(FakeDeployment app, long service) {
        List<SimulatedInterceptor> serving = serving();
        return serving.isEmpty() ? Optional.empty() : Optional.of(send(time.oneOf(serving), app, service));
    }

    /** A TCP session that says nothing, and is closed by its client after this long. */
    Optional<SimulatedRequest> openSession(FakeDeployment app, long span) {
        Optional<SimulatedRequest> session = send(app, SimulatedRequest.UNTIL_CLOSED);
        session.ifPresent(one -> one.leaveAfter(span));
        return session;
    }

    /** Does something at even intervals, from now on. */
    void repeat(long interval, long span, Runnable task) {
        for (long at = 0; at < span; at += interval) {
            time.after(at, task);
        }
    }

    void awaitAnswers(long limit) {
        time.await("every request has ended", limit, () -> nodes.stream().allMatch(node -> node.requests.isEmpty()));
    }

    /** What {@code status} would show. */
    Overview overview() {
        CompletableFuture<Overview> answer = leader().scaler.overview().toCompletableFuture();
        time.await("the scaler answers", 5 * SECOND, answer::isDone);
        return answer.join();
    }

    RevisionStatus status(FakeDeployment app) {
        return overview().revisions().stream()
                .filter(one -> one.id().equals(app.id))
                .findFirst()
                .orElseThrow();
    }

    /** How many requests have ended in each way. */
    Map<SimulatedRequest.Outcome, Long> outcomes() {
        return requests.stream()
                .map(request -> request.outcome)
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()));
    }

    int writes() {
        return store.writes
                + orders.writes
                + savings.writes
                + apps.values().stream().mapToInt(app -> app.writes).sum();
    }

    int nextRequestNumber() {
        return ++requestsNumbered;
    }

    /** Gives a person's order through one interceptor, for an app or for a member's environment. */
    CompletableFuture<ManualOrder> order(
            SimulatedInterceptor through, FakeDeployment app, ManualOrder.Kind kind, long keepAwake) {
        time.note("a person orders " + app + " to " + kind.word() + " through " + through);
        return through.scaler
                .place(
                        app.orderTarget(),
                        kind,
                        Optional.of(Duration.ofNanos(keepAwake)).filter(span -> !span.isZero()))
                .toCompletableFuture();
    }

    /** What the leader's {@code /api/v1/activity} would show. */
    JsonObject activity(String app) {
        CompletableFuture<JsonObject> answer = leader().scaler.activity(app).toCompletableFuture();
        time.await("the scaler answers", 5 * SECOND, answer::isDone);
        return answer.join();
    }

    /** Kills the leader, and runs until another has led for a moment. */
    void replaceLeader() {
        SimulatedInterceptor old = leader();
        old.die();
        removeInterceptorPod(old.name);
        time.await(
                "a new leader",
                MINUTE,
                () -> lease.holder().filter(node -> node != old).isPresent());
        time.run(2 * SECOND);
    }
}
