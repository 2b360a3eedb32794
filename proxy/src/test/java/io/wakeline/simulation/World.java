package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MINUTE;
import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.app.RevisionId;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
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
final class World {
    /** The trace has the notices, with the time that matters. Kept here because the log manager's hold is weak. */
    private static final List<java.util.logging.Logger> SILENCED = Stream.of("scaler", "interceptor", "server")
            .map(name -> java.util.logging.Logger.getLogger("io.wakeline." + name))
            .toList();

    final Timeline time;
    final Api api;
    final Network network;
    final Lease lease;
    final SharedStore store;
    final SharedStore history;
    final Promises promises;
    final Caps caps;
    final Map<RevisionId, Deployment> apps = new LinkedHashMap<>();
    /** The processes that are alive. */
    final List<Node> nodes = new ArrayList<>();

    final List<Node> everyNode = new ArrayList<>();
    final List<Request> requests = new ArrayList<>();
    LongSupplier watchLag = () -> 5 * MS;
    /** Hears when a scaler orders a new drain, so that a fault or a request can be aimed at that moment. */
    BiConsumer<Node, Deployment> onDrain = (scaler, app) -> {};
    /** The same for the moment when it has sent the write. */
    BiConsumer<Node, Deployment> onLowering = (scaler, app) -> {};

    /** Until when some fault lasts. */
    long troubledUntil = -MINUTE;

    long lastClockJump = -1;
    private final Map<String, View.Seat> seats = new TreeMap<>();
    private final Map<String, String> lives = new HashMap<>();
    private int podsNamed;
    private int requestsNumbered;

    World(long seed, int interceptors) {
        SILENCED.forEach(logger -> logger.setLevel(java.util.logging.Level.OFF));
        time = new Timeline(seed);
        api = new Api(time);
        network = new Network(this);
        lease = new Lease(this);
        store = new SharedStore(this, "rollouts");
        history = new SharedStore(this, "history");
        promises = new Promises(this);
        promises.start();
        caps = new Caps(this);
        for (int i = 0; i < interceptors; i++) {
            addInterceptor();
        }
        time.await("all serve", 10 * SECOND, () -> serving().size() == interceptors);
    }

    /** Adds a sleeping revision, with settings such as {@code "max-scale=5 window=10s"}. */
    Deployment deploy(String name, String settings) {
        Deployment app = add(RevisionId.of("sim", name, name), settings);
        time.await(
                "all know " + name, 10 * SECOND, () -> nodes.stream().allMatch(node -> node.desk(app).queue != null));
        return app;
    }

    /** Adds a revision to the app "shop". A request for any of those goes wherever its interceptor routes it. */
    Deployment revise(String name, String settings) {
        return add(RevisionId.of("sim", "shop", name), settings);
    }

    private Deployment add(RevisionId id, String settings) {
        Deployment app = new Deployment(this, id, apps.size());
        apps.put(id, app);
        app.set(settings);
        return app;
    }

    /** Adds a revision that has just served its first request. */
    Deployment awake(String settings) {
        Deployment app = deploy("app", settings);
        send(app, MS);
        awaitAnswers(MINUTE);
        return app;
    }

    Deployment app(RevisionId id) {
        return Objects.requireNonNull(apps.get(id));
    }

    Node addInterceptor() {
        return startProcess("w" + ++podsNamed);
    }

    Node startProcess(String pod) {
        Node node = new Node(this, pod, everyNode.size() + 1);
        nodes.add(node);
        everyNode.add(node);
        lives.put(pod, node.toString());
        seat(pod, false, false);
        node.start();
        return node;
    }

    void seat(String pod, boolean ready, boolean terminating) {
        time.note("pod " + pod + " is " + (terminating ? "terminating" : ready ? "Ready" : "not Ready"));
        seats.put(pod, new View.Seat(pod, Objects.requireNonNull(lives.get(pod)), ready, terminating));
        caps.disturb(0);
        nodes.forEach(node -> node.view.send(seats()));
    }

    void unseat(String pod) {
        time.note("pod " + pod + " is gone");
        seats.remove(pod);
        nodes.forEach(node -> node.view.send(seats()));
    }

    List<View.Seat> seats() {
        return List.copyOf(seats.values());
    }

    List<Node> serving() {
        return nodes.stream().filter(node -> node.serving).toList();
    }

    Node leader() {
        return lease.holder().orElseThrow();
    }

    Node follower() {
        return nodes.stream().filter(node -> node != leader()).findFirst().orElseThrow();
    }

    Request send(Node through, Deployment app, long service) {
        Request request = new Request(this, through, app, service);
        requests.add(request);
        return request;
    }

    /** Through any interceptor that serves, if there is one. */
    Optional<Request> send(Deployment app, long service) {
        List<Node> serving = serving();
        return serving.isEmpty() ? Optional.empty() : Optional.of(send(time.oneOf(serving), app, service));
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

    RevisionStatus status(Deployment app) {
        return overview().revisions().stream()
                .filter(one -> one.id().equals(app.id))
                .findFirst()
                .orElseThrow();
    }

    /** How many requests have ended in each way. */
    Map<Request.Outcome, Long> outcomes() {
        return requests.stream()
                .map(request -> request.outcome)
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()));
    }

    int writes() {
        return store.writes + apps.values().stream().mapToInt(app -> app.writes).sum();
    }

    int nextRequestNumber() {
        return ++requestsNumbered;
    }
}
