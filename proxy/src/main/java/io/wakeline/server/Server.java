package io.wakeline.server;

import io.wakeline.admin.AdminServer;
import io.wakeline.admin.AuthenticatedRoutes;
import io.wakeline.admin.LivenessCheck;
import io.wakeline.admin.StatusFetcher;
import io.wakeline.exchange.LoopContext;
import io.wakeline.exchange.RequestObserver;
import io.wakeline.hold.RequestBudgets;
import io.wakeline.hold.SharedBudget;
import io.wakeline.interceptor.ConnectProbe;
import io.wakeline.interceptor.Interceptor;
import io.wakeline.listen.TrafficListener;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.observe.LogSetup;
import io.wakeline.observe.Metrics;
import io.wakeline.observe.RequestObserverFactory;
import io.wakeline.platform.Platform;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.settings.value.Durations;
import io.wakeline.state.DocumentStore;
import io.wakeline.sync.CountsReport;
import io.wakeline.template.PageTemplates;
import io.wakeline.time.Clock;
import io.wakeline.time.ThreadScheduler;
import io.wakeline.tls.ServerTls;
import io.wakeline.tls.UpstreamTls;
import io.wakeline.upstream.ConnectionPools;
import io.wakeline.upstream.Connector;
import io.wakeline.warmup.WarmUp;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running Wakeline, on any platform: joins the request path to the control plane, and starts and stops them. */
public final class Server implements AdminServer.Health {
    /** The addresses that were bound. */
    public record Ports(InetSocketAddress traffic, Optional<InetSocketAddress> secure, InetSocketAddress admin) {}

    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    /** For the replies to requests that the drain timeout ends. */
    public static final Duration REPLY_FLUSH = Duration.ofMillis(500);

    /** A stop waits for the very threads that may be stuck, so then it gets only this long. */
    private static final Duration STOP_WHEN_STUCK = Duration.ofSeconds(5);

    /** On one machine nobody serves until this Wakeline is gone, and an idle WebSocket would never end by itself. */
    private static final Duration TUNNEL_SILENCE = Duration.ofSeconds(3);

    /** After so many real requests, a warm-up would only take the processor from them. */
    private static final int REAL_LOAD = 500;

    final ControlPlane control;
    final TrafficListener listener;
    final PageTemplates templates = new PageTemplates();
    final ThreadScheduler timer = new ThreadScheduler("wakeline-health");
    private final Clock clock = Clock.SYSTEM;
    private final ThreadScheduler scheduler = new ThreadScheduler("wakeline-control");
    private final Metrics metrics = new Metrics(clock);
    private final LivenessCheck liveness = new LivenessCheck(timer);
    private final List<LivenessCheck.Target> loops;
    private final ServerOptions options;
    private final SocketBudget sockets;
    private final Membership membership;
    private final AuthenticatedRoutes authenticatedRoutes;
    private final UpstreamTls upstreamTls;
    private final List<RequestObserver> observers;
    private volatile Supplier<List<Problem>> certificateProblems = List::of;
    private volatile boolean ready;
    private volatile boolean draining;
    private volatile boolean drained;

    Server(
            Platform platform,
            Executor platformThread,
            DocumentStore store,
            Membership membership,
            Prober prober,
            ServerOptions options)
            throws IOException {
        this.options = options;
        this.membership = membership;
        observers = RequestObserverFactory.start(options.accessLog(), metrics);
        Transport transport = new Transport(
                options.threads(),
                SocketBudget.ofThisProcess(
                        options.tls().isPresent() || options.upstreamCa().isPresent()));
        sockets = transport.sockets();
        upstreamTls = options.upstreamCa()
                .map(file -> UpstreamTls.watching(file, new ThreadScheduler("wakeline-upstream-ca")))
                .orElseGet(UpstreamTls::ofJdk);
        ConnectionPools pools = new ConnectionPools(transport, upstreamTls, ConnectionPools.HANDSHAKE_TIMEOUT);
        ConnectProbe probe = address -> prober.accepts(address, Connector.CONNECT_TIMEOUT);
        // The other half of the heap is for requests in flight and everything else.
        RequestBudgets budgets = new RequestBudgets(
                new SharedBudget(Runtime.getRuntime().maxMemory() / 2),
                new SharedBudget(transport.sockets().forRequests()));
        ControlPlane.RequestPath path =
                new ControlPlane.RequestPath(UUID.randomUUID().toString(), budgets, probe, metrics);
        control = new ControlPlane(platform, store, membership, path, clock, scheduler);
        authenticatedRoutes = new AuthenticatedRoutes(options.adminToken(), control.scaler, platform.output());
        platform.watch(templates);
        Interceptor interceptor = control.interceptor;
        listener = new TrafficListener(
                transport,
                options.trustedProxies(),
                loop -> new LoopContext(
                        loop,
                        clock,
                        interceptor.currentRoutes(),
                        pools.dialerFor(loop),
                        metrics,
                        observers,
                        templates));
        loops = transport.loops().stream()
                .map(loop -> liveness.watch("an event loop", loop))
                .toList();
        liveness.watch("the control thread", scheduler);
        liveness.watch("the scaler", control.scaler::afterRound);
        liveness.watch("the platform's thread", platformThread);
        membership.leadership().leadOnlyWhile(liveness::healthy);
    }

    /** Runs a change to the platform so that the routes show all of it or none. */
    void asOneChange(Runnable change) {
        CompletableFuture.runAsync(change, scheduler).join();
    }

    /** Takes the ports. The admin port answers from here on, and says that Wakeline is not ready. */
    Ports bind(PortBinder binder, StatusFetcher status) throws IOException {
        InetSocketAddress traffic = binder.bind(address -> listener.bind(address, null), options.listen(), "--listen");
        Optional<InetSocketAddress> secure = Optional.empty();
        if (options.tls().isPresent()) {
            ServerOptions.Tls port = options.tls().get();
            // A thread of its own, so that a slow disk delays no wake.
            ServerTls tls = ServerTls.watching(port.certificates(), new ThreadScheduler("wakeline-certificates"));
            certificateProblems = tls::problems;
            secure = Optional.of(binder.bind(address -> listener.bind(address, tls), port.listen(), "--tls-listen"));
        }
        AdminServer admin = new AdminServer(LibraryDefaults.vertx(), this, status, metrics, authenticatedRoutes);
        return new Ports(traffic, secure, binder.bind(admin::bind, options.admin(), "--admin"));
    }

    CompletionStage<?> warmUp() {
        // It needs files of its own, so it also gives way to clients that have yet to be answered.
        return WarmUp.inBackground(
                options.warmUp(), () -> metrics.requests() >= REAL_LOAD || sockets.open() > sockets.forRequests() / 4);
    }

    /** Starts to take traffic. */
    void open(Ports ports) {
        control.interceptor.settled().toCompletableFuture().join();
        listener.readyWhile(this::ready);
        listener.accept();
        ready = true;
        LOG.info("Listening on http://{}", PortBinder.show(ports.traffic()));
        ports.secure().ifPresent(address -> LOG.info("Listening on https://{}", PortBinder.show(address)));
        LOG.info("Admin on http://{}", PortBinder.show(ports.admin()));
        options.adminToken().generatedFile().ifPresent(file -> LOG.info("The admin token is in {}", file));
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
        return loops.stream().noneMatch(LivenessCheck.Target::stuck);
    }

    @Override
    public boolean stopping() {
        return draining;
    }

    /** Each names an app. */
    List<Problem> appProblems() {
        return Stream.concat(control.interceptor.problems().stream(), templates.problems().stream())
                .toList();
    }

    /** All that status lists. {@code location} says where a stored document is. */
    List<Problem> problems(List<Problem> ofPlatform, UnaryOperator<String> location) {
        return Stream.of(
                        faults().stream().map(fault -> new Problem(membership.self(), fault)),
                        ofPlatform.stream(),
                        appProblems().stream(),
                        certificateProblems.get().stream(),
                        upstreamTls.problems().stream(),
                        control.stores.rollouts().problem().stream()
                                .map(why -> new Problem(location.apply("rollouts"), why)),
                        control.stores.orders().problem().stream()
                                .map(why -> new Problem(location.apply("orders"), why)))
                .flatMap(some -> some)
                .distinct()
                .toList();
    }

    /** Fails readiness, listens on for a moment, and lets requests finish until the time is up. */
    void drain(Duration listenOn) {
        drain(new CompletableFuture<Boolean>().completeOnTimeout(true, listenOn.toNanos(), TimeUnit.NANOSECONDS));
    }

    /** The same, listening on until something has happened. */
    void drain(CompletionStage<?> listenUntil) {
        Duration timeout = options.drainTimeout();
        long deadline = clock.nanos() + timeout.toNanos();
        draining = true;
        exitIfStuck(deadline);
        control.interceptor.setStage(CountsReport.Stage.DRAINING);
        listener.disableKeepAlive();
        LOG.info("Stopping: requests have {} to finish. A second signal stops at once.", Durations.show(timeout));
        listenUntil
                .thenApply(done -> true)
                .toCompletableFuture()
                .completeOnTimeout(true, timeout.toNanos(), TimeUnit.NANOSECONDS)
                .join();
        if (membership.shared()) {
            listener.drain();
        } else {
            listener.drainAlone(TUNNEL_SILENCE);
            listener.drainTcp(TUNNEL_SILENCE, timeUntil(deadline));
        }
        if (!listener.awaitEmpty(timeUntil(deadline))) {
            LOG.warn("The drain timeout has passed, so the remaining requests are ended");
            control.interceptor.rejectHeld().toCompletableFuture().join();
            listener.awaitEmpty(REPLY_FLUSH);
        }
        listener.cut();
        drained = true;
        control.interceptor.setStage(CountsReport.Stage.FINISHED);
        observers.forEach(RequestObserver::close);
    }

    private Duration timeUntil(long deadline) {
        return Duration.ofNanos(Math.max(0, deadline - clock.nanos()));
    }

    /** While the loops work, requests in flight can finish, so they get their time whatever else is stuck. */
    private void exitIfStuck(long drainDeadline) {
        timer.after(STOP_WHEN_STUCK, () -> {
            boolean serving = !drained && clock.nanos() - drainDeadline < 0 && loopsWork();
            if (!serving && !liveness.healthy()) {
                LOG.error("Stopping at once, because {}", String.join(", and ", faults()));
                LogSetup.halt(1);
            }
            exitIfStuck(drainDeadline);
        });
    }
}
