package io.wakeline.server;

import io.vertx.core.json.JsonObject;
import io.wakeline.admin.AdminServer;
import io.wakeline.admin.LeaderOverviewCache;
import io.wakeline.admin.LivenessCheck;
import io.wakeline.admin.StatusResponse;
import io.wakeline.exchange.LoopContext;
import io.wakeline.exchange.RequestObserver;
import io.wakeline.hold.RequestBudgets;
import io.wakeline.hold.SharedBudget;
import io.wakeline.interceptor.Interceptor;
import io.wakeline.interceptor.WakeRequester;
import io.wakeline.listen.TrafficListener;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.observe.LogSetup;
import io.wakeline.observe.Metrics;
import io.wakeline.peer.PeerClient;
import io.wakeline.platform.Platform;
import io.wakeline.problem.Problem;
import io.wakeline.scaler.Scaler;
import io.wakeline.scaler.Waker;
import io.wakeline.scaler.autosleep.TrafficHistoryStore;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.scaler.collect.PeerDirectory;
import io.wakeline.scaler.rollout.RolloutStore;
import io.wakeline.scaler.status.NoticeReporter;
import io.wakeline.scaler.status.Overview;
import io.wakeline.settings.value.Durations;
import io.wakeline.state.DocumentStore;
import io.wakeline.sync.CountsReport;
import io.wakeline.time.Clock;
import io.wakeline.time.ThreadScheduler;
import io.wakeline.tls.ServerTls;
import io.wakeline.upstream.ConnectionPools;
import io.wakeline.upstream.Connector;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running Wakeline, on any platform: the whole path wired together, and its start and stop. */
public final class Server implements AdminServer.Source {
    /** The addresses that were bound. */
    public record Ports(InetSocketAddress traffic, Optional<InetSocketAddress> secure, InetSocketAddress admin) {}

    interface Binder {
        InetSocketAddress bind(InetSocketAddress address) throws IOException;
    }

    /** Binds an address that a flag gave, or fails with a message that names the flag. */
    interface PortBinder {
        InetSocketAddress take(Binder binder, InetSocketAddress address, String flag) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration LAST_WORDS = Duration.ofMillis(500);

    /** A stop waits for the very threads that may be stuck, so then it gets only this long. */
    private static final Duration STOP_WHEN_STUCK = Duration.ofSeconds(5);

    /** On one machine nobody serves until this Wakeline is gone, and an idle WebSocket would never end by itself. */
    private static final Duration TUNNEL_SILENCE = Duration.ofSeconds(3);

    private final Clock clock = Clock.SYSTEM;
    private final ThreadScheduler scheduler = new ThreadScheduler("wakeline-control");
    private final Metrics metrics = new Metrics(clock);
    private final ThreadScheduler checks = new ThreadScheduler("wakeline-health");
    private final LivenessCheck liveness = new LivenessCheck(checks);
    private final LeaderOverviewCache leadersOverview =
            new LeaderOverviewCache(() -> overview(PeerClient::recentOverview), clock);
    private final List<LivenessCheck.Part> loops;
    private final ServeFlags flags;
    private final Membership membership;
    private final RolloutStore rolloutStore;
    private final Interceptor interceptor;
    private final Scaler scaler;
    private final TrafficListener listener;
    private final TrafficHistoryStore histories;
    private final List<RequestObserver> observers;
    private volatile Supplier<List<Problem>> certificateProblems = List::of;
    private volatile Supplier<List<Problem>> platformProblems = List::of;
    private volatile boolean ready;
    private volatile boolean draining;
    private volatile boolean drained;

    Server(Platform platform, ServeFlags flags, Membership membership, DocumentStore store) throws IOException {
        this.flags = flags;
        this.observers = flags.log.start(metrics);
        this.histories = new TrafficHistoryStore(
                store, membership.shared() ? Duration.ofMinutes(15) : Duration.ofSeconds(5), clock, scheduler);
        this.rolloutStore = new RolloutStore(store, membership.shared(), scheduler);
        this.membership = membership;
        Transport transport = new Transport(flags.threads, SocketBudget.ofThisProcess(flags.tlsListen != null));
        NoticeReporter notices = new NoticeReporter(platform);
        ConnectionPools pools = new ConnectionPools(transport);
        Connector prober = new Connector(transport, transport.loops().get(0));
        WakeRequester wakeRequester = new WakeRequester(
                new Waker(platform, notices, scheduler),
                this::nudgeScaler,
                membership::tellKeda,
                prober::accepts,
                metrics,
                clock,
                scheduler);
        // The other half of the heap is for requests in flight and everything else.
        RequestBudgets budgets = new RequestBudgets(
                new SharedBudget(Runtime.getRuntime().maxMemory() / 2),
                new SharedBudget(transport.sockets().forRequests()));
        interceptor = new Interceptor(
                UUID.randomUUID().toString(), budgets, rolloutStore, wakeRequester, metrics, clock, scheduler);
        Peer self = new Peer(membership.self(), interceptor, true, false);
        PeerDirectory directory = () ->
                Stream.concat(Stream.of(self), membership.others().stream()).toList();
        scaler = new Scaler(
                platform, membership.leadership(), directory, rolloutStore, histories, notices, clock, scheduler);
        listener = new TrafficListener(
                transport,
                flags.trustedProxies,
                loop -> new LoopContext(loop, clock, interceptor::routes, pools.dialerFor(loop), metrics, observers));
        platform.watch(interceptor);
        scaler.start();
        loops = transport.loops().stream()
                .map(loop -> liveness.watch("an event loop", loop))
                .toList();
        liveness.watch("the control thread", scheduler);
        liveness.watch("the scaler", scaler::afterRound);
        membership.leadership().thread().ifPresent(this::watchPlatform);
        membership.leadership().leadOnlyWhile(liveness::healthy);
    }

    /** Makes health depend on a thread of the platform. */
    void watchPlatform(Executor thread) {
        liveness.watch("the platform's thread", thread);
    }

    Interceptor interceptor() {
        return interceptor;
    }

    TrafficListener listener() {
        return listener;
    }

    Scaler scaler() {
        return scaler;
    }

    void reloadRollouts() {
        rolloutStore.reload();
    }

    private void nudgeScaler() {
        scaler.nudge();
    }

    /** Runs a change to the platform so that the routes show all of it or none. */
    void asOneChange(Runnable change) {
        CompletableFuture.runAsync(change, scheduler).join();
    }

    /** Takes the ports. The admin port answers from here on, and says that Wakeline is not ready. */
    Ports bind(PortBinder binder, Supplier<List<Problem>> problems) throws IOException {
        InetSocketAddress traffic = binder.take(listener::bind, flags.listen, "--listen");
        Optional<InetSocketAddress> secure = bindTls(binder);
        platformProblems = problems;
        AdminServer admin = new AdminServer(LibraryDefaults.vertx(), this, metrics);
        return new Ports(traffic, secure, binder.take(admin::bind, flags.admin, "--admin"));
    }

    /** Starts to take traffic. */
    void open(Ports ports) {
        interceptor.settled().toCompletableFuture().join();
        listener.readyWhile(this::ready);
        listener.accept();
        ready = true;
        LOG.info("Listening on http://{}", FlagParsers.show(ports.traffic()));
        ports.secure().ifPresent(address -> LOG.info("Listening on https://{}", FlagParsers.show(address)));
        LOG.info("Admin on http://{}", FlagParsers.show(ports.admin()));
    }

    private Optional<InetSocketAddress> bindTls(PortBinder binder) throws IOException {
        if (flags.tlsListen == null || flags.tlsDir == null) {
            return Optional.empty();
        }
        // A thread of its own, so that a slow disk delays no wake.
        ServerTls tls = ServerTls.watching(flags.tlsDir, new ThreadScheduler("wakeline-certificates"));
        certificateProblems = tls::problems;
        return Optional.of(binder.take(address -> listener.bind(address, tls), flags.tlsListen, "--tls-listen"));
    }

    /** The leader's, or failing that the counts that can be gathered from here. */
    CompletionStage<Overview> overview() {
        return overview(PeerClient::overview);
    }

    private CompletionStage<Overview> overview(Function<PeerClient, CompletionStage<Overview>> ask) {
        return membership
                .otherLeader()
                .map(leader -> ask.apply(leader).exceptionallyCompose(unreachable -> scaler.overview()))
                .orElseGet(scaler::overview);
    }

    @Override
    public List<String> faults() {
        return Stream.concat(liveness.faults().stream(), membership.leadership().fault().stream())
                .toList();
    }

    /** With any other part stuck, apps that are awake are still served. */
    @Override
    public boolean ready() {
        return ready && !draining && loopsWork();
    }

    private boolean loopsWork() {
        return loops.stream().noneMatch(LivenessCheck.Part::stuck);
    }

    @Override
    public boolean stopping() {
        return draining;
    }

    @Override
    public CompletionStage<JsonObject> activity(String app) {
        return membership
                .otherLeader()
                .map(leader -> leader.activity(app).exceptionallyCompose(unreachable -> scaler.activity(app)))
                .orElseGet(() -> scaler.activity(app));
    }

    /** Waits a moment at most, since what is lost can be learned again. */
    void saveHistory() {
        histories
                .save()
                .thenApply(saved -> true)
                .toCompletableFuture()
                .completeOnTimeout(false, 2, TimeUnit.SECONDS)
                .join();
    }

    @Override
    public CompletionStage<StatusResponse> status() {
        return overview().thenApply(this::status);
    }

    @Override
    public CompletionStage<StatusResponse> recentStatus() {
        return scaler.latest()
                .<CompletionStage<Overview>>map(CompletableFuture::completedFuture)
                .orElseGet(leadersOverview::get)
                .thenApply(this::status);
    }

    private StatusResponse status(Overview overview) {
        return new StatusResponse(
                overview,
                membership.leader(),
                Stream.of(
                                faults().stream().map(fault -> new Problem(membership.self(), fault)),
                                platformProblems.get().stream(),
                                interceptor.problems().stream(),
                                certificateProblems.get().stream(),
                                rolloutStore
                                        .problem()
                                        .map(why -> new Problem(membership.where("rollouts"), why))
                                        .stream())
                        .flatMap(some -> some)
                        .distinct()
                        .toList());
    }

    static InetSocketAddress bind(Binder binder, InetSocketAddress address, String flag) throws IOException {
        try {
            return binder.bind(address);
        } catch (IOException e) {
            String cause =
                    String.valueOf(e.getMessage()).replaceFirst(".*: ", "").toLowerCase(Locale.ROOT);
            throw new IOException(
                    "cannot listen on " + FlagParsers.show(address) + ": " + cause + ". Choose another with " + flag
                            + ".",
                    e);
        }
    }

    /** Fails readiness, listens on for a moment, and lets requests finish until the time is up. */
    void drain(Duration listenOn, Duration timeout) {
        long deadline = clock.nanos() + timeout.toNanos();
        draining = true;
        exitIfStuck(deadline);
        interceptor.enter(CountsReport.Stage.DRAINING);
        listener.disableKeepAlive();
        LOG.info("Stopping: requests have {} to finish. A second signal stops at once.", Durations.show(timeout));
        new CompletableFuture<Boolean>()
                .completeOnTimeout(true, Math.min(listenOn.toNanos(), timeout.toNanos()), TimeUnit.NANOSECONDS)
                .join();
        listener.drain();
        if (!membership.shared()) {
            listener.cutSilentTunnels(TUNNEL_SILENCE);
        }
        if (!listener.awaitEmpty(Duration.ofNanos(Math.max(0, deadline - clock.nanos())))) {
            LOG.warn("The drain timeout has passed, so the remaining requests are ended");
            interceptor.turnAway().toCompletableFuture().join();
            listener.awaitEmpty(LAST_WORDS);
        }
        listener.cut();
        drained = true;
        interceptor.enter(CountsReport.Stage.FINISHED);
        observers.forEach(RequestObserver::close);
    }

    /** While the loops work, requests in flight can finish, so they get their time whatever else is stuck. */
    private void exitIfStuck(long drainDeadline) {
        checks.after(STOP_WHEN_STUCK, () -> {
            boolean serving = !drained && clock.nanos() - drainDeadline < 0 && loopsWork();
            if (!serving && !liveness.healthy()) {
                LOG.error("Stopping at once, because {}", String.join(", and ", faults()));
                LogSetup.halt(1);
            }
            exitIfStuck(drainDeadline);
        });
    }
}
