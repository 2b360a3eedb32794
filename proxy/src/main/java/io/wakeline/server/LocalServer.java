package io.wakeline.server;

import io.wakeline.admin.ShutdownDetector;
import io.wakeline.app.Revision;
import io.wakeline.config.Config;
import io.wakeline.observe.LogSetup;
import io.wakeline.peer.PeerClient;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.process.ProcessPlatform;
import io.wakeline.platform.process.RevisionGenerations;
import io.wakeline.problem.Problem;
import io.wakeline.scaler.collect.Peer;
import io.wakeline.state.FileStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Wakeline whose instances are processes of this machine. */
public final class LocalServer implements Membership {
    private static final Logger LOG = LoggerFactory.getLogger(LocalServer.class);

    /** For a load balancer in front to see readiness fail. Nobody waits for that after Ctrl-C. */
    private static final Duration LISTEN_ON = Duration.ofSeconds(1);

    private final ProcessPlatform platform = new ProcessPlatform();
    private final RevisionGenerations generations = new RevisionGenerations(platform);
    private final FileStore store;
    private final ServeFlags flags;
    private final Server server;
    private final CompletableFuture<String> signal;

    /** State is kept beside the config file, if there is one. */
    public LocalServer(ServeFlags flags, Optional<Path> file) throws IOException {
        this.store =
                new FileStore(file.map(path -> path.resolveSibling(".wakeline").resolve(path.getFileName() + ".")));
        flags.check();
        this.flags = flags;
        this.server = new Server(generations, flags, this, store);
        server.watchPlatform(platform.thread());
        server.scaler().proveOnlyWhenAwake(generations::inherited);
        this.signal = SignalHandlers.first(() -> {
            LOG.warn("Stopping at once");
            platform.kill();
            LogSetup.halt(1);
        });
    }

    public Server.Ports start(List<Revision> revisions, Supplier<List<Problem>> problems) throws IOException {
        return start(() -> generations.apply(revisions), problems);
    }

    public Server.Ports start(Config config, Supplier<List<Problem>> problems) throws IOException {
        return start(() -> generations.apply(config.revisions(), config.own()), problems);
    }

    /** No app is declared, and so none can start, until the ports show that no other Wakeline runs it. */
    private Server.Ports start(Runnable declareApps, Supplier<List<Problem>> problems) throws IOException {
        Server.Ports ports = server.bind(
                new RetryingPortBinder(() -> ShutdownDetector.isStopping(flags.admin), signal::isDone), problems);
        // The Wakeline before this one may have stored more while it stopped.
        store.forget();
        server.reloadRollouts();
        server.asOneChange(declareApps);
        server.open(ports);
        return ports;
    }

    public void apply(Config config) {
        server.asOneChange(() -> generations.apply(config.revisions(), config.own()));
    }

    public void onHangUp(Runnable reload) {
        SignalHandlers.onHangUp(reload, () -> signal.complete("HUP"));
    }

    public void awaitSignal() {
        signal.join();
    }

    public void awaitStop() {
        stop(signal.join().equals("INT") ? Duration.ZERO : LISTEN_ON);
    }

    public void stop(Duration listenOn) {
        server.drain(listenOn, flags.drainTimeout);
        server.saveHistory();
        platform.close();
        LOG.info("Stopped");
    }

    @Override
    public boolean shared() {
        return false;
    }

    @Override
    public String where(String document) {
        return store.where(document);
    }

    @Override
    public String self() {
        return "local";
    }

    @Override
    public Leadership leadership() {
        return Leadership.ALONE;
    }

    @Override
    public Optional<String> leader() {
        return Optional.of(self());
    }

    @Override
    public List<Peer> others() {
        return List.of();
    }

    @Override
    public Optional<PeerClient> otherLeader() {
        return Optional.empty();
    }
}
