package io.wakeline.server;

import io.wakeline.admin.PredecessorProbe;
import io.wakeline.admin.StatusFetcher;
import io.wakeline.app.Revision;
import io.wakeline.observe.LogSetup;
import io.wakeline.platform.Platform;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.state.FileStore;
import io.wakeline.template.TemplateFilePoller;
import io.wakeline.time.DaemonThreads;
import io.wakeline.time.ThreadScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Wakeline that is the only one for its machine's apps, whether they are processes or containers. */
final class StandaloneServer {
    /** Tells the platform of its apps, or has it find them. */
    interface Declaration {
        void declare(Server.Ports ports) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(StandaloneServer.class);

    /** For a load balancer in front to see readiness fail. Nobody waits for that after Ctrl-C. */
    private static final Duration LISTEN_ON = Duration.ofSeconds(1);

    /** Leaves the processor to the first requests, which may be waiting already. */
    private static final Duration WARM_UP_DELAY = Duration.ofMillis(300);

    /** HotSpot first compiles a method after 200 calls. That takes a millisecond off each wake. */
    private static final int WARM_UP_PROBES = 400;

    private static final int CUT_MILLIS = 200;

    final Server server;
    final LocalPortRoutes portRoutes;
    final CompletableFuture<String> signal;

    private final FileStore store;
    private final Prober prober;
    private final ServerOptions options;

    /** {@code kill} is run for a second signal, just before the process ends. */
    StandaloneServer(
            Platform platform,
            Executor platformThread,
            Runnable kill,
            FileStore store,
            Prober prober,
            ServerOptions options)
            throws IOException {
        this.store = store;
        this.prober = prober;
        this.options = options;
        this.server = new Server(platform, platformThread, store, Membership.ALONE, prober, options);
        new TemplateFilePoller(server.templates, new ThreadScheduler("wakeline-templates")).start();
        this.portRoutes = new LocalPortRoutes(server.listener);
        this.signal = SignalHandlers.first(() -> {
            LOG.warn("Stopping at once");
            // First, or a killed app's close would be passed on as the end of its stream. A stuck loop is not waited
            // for.
            CompletableFuture.runAsync(server.listener::cut)
                    .completeOnTimeout(null, CUT_MILLIS, TimeUnit.MILLISECONDS)
                    .join();
            kill.run();
            LogSetup.halt(1);
        });
    }

    /** No app is declared, and so none can start, until the ports show that no other Wakeline runs it. */
    Server.Ports start(Supplier<List<Problem>> problems, Declaration apps) throws IOException {
        StatusFetcher status = new StatusFetcher(
                server.control.scaler,
                () -> Optional.of(Membership.ALONE.self()),
                name -> Optional.empty(),
                () -> server.problems(
                        Stream.concat(problems.get().stream(), portRoutes.problems().stream())
                                .toList(),
                        store::where));
        PortBinder binder = new PortBinder(() -> PredecessorProbe.isStopping(options.admin()), signal::isDone);
        Server.Ports ports = server.bind(binder, status);
        // The Wakeline before this one may have stored more while it stopped.
        store.forget();
        server.control.stores.reload();
        apps.declare(ports);
        options.adminToken().generate(ports.admin());
        server.open(ports);
        // The first wake waits for the scaler's first round, which for 10,000 apps is still under way by then.
        server.timer.after(
                WARM_UP_DELAY, () -> server.control.interceptor.settled().thenRunAsync(this::warmUp, server.timer));
        return ports;
    }

    private void warmUp() {
        if (!options.warmUp().isZero()) {
            new DaemonThreads("wakeline-warm-up-probes")
                    .newThread(() -> prober.warmUp(WARM_UP_PROBES))
                    .start();
            server.warmUp();
        }
    }

    /** A port's first connection must find its app, whose protocol says how it is read. */
    void openPortsOf(List<Revision> declared) {
        server.control.interceptor.settled().toCompletableFuture().join();
        portRoutes.apply(declared);
    }

    /** Waits for a signal, and returns how long to listen on after it. */
    Duration awaitSignal() {
        return signal.join().equals("INT") ? Duration.ZERO : LISTEN_ON;
    }

    void stop(Duration listenOn, Runnable closePlatform) {
        server.drain(listenOn);
        server.control.saveState(server.timer).join();
        closePlatform.run();
        options.adminToken().removeGenerated();
        LOG.info("Stopped");
    }
}
