package io.wakeline.server;

import io.wakeline.app.Revision;
import io.wakeline.config.Config;
import io.wakeline.platform.process.ProcessPlatform;
import io.wakeline.platform.process.RevisionGenerations;
import io.wakeline.probe.Prober;
import io.wakeline.problem.Problem;
import io.wakeline.state.FileStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A Wakeline whose instances are processes of this machine. */
public final class LocalServer {
    private final Prober prober = new Prober();
    private final ProcessPlatform platform = new ProcessPlatform(prober);
    private final RevisionGenerations generations = platform.generations();
    private final StandaloneServer standalone;

    /** State is kept beside the config file, if there is one. */
    public LocalServer(ServerOptions options, Optional<Path> file) throws IOException {
        FileStore store =
                new FileStore(file.map(path -> path.resolveSibling(".wakeline").resolve(path.getFileName() + ".")));
        standalone = new StandaloneServer(platform, platform.thread(), platform::kill, store, prober, options);
        standalone.server.control.scaler.proveOnlyWhenAwake(generations::inherited);
    }

    public Server.Ports start(List<Revision> revisions, Supplier<List<Problem>> problems) throws IOException {
        return start(new Config(revisions, Map.of()), problems);
    }

    public Server.Ports start(Config config, Supplier<List<Problem>> problems) throws IOException {
        standalone.portRoutes.reserve(config.revisions());
        return standalone.start(problems, ports -> {
            platform.setTrafficPort(ports.traffic().getPort());
            // First, so that an app which starts at once finds the ports of those that it needs.
            standalone.portRoutes.apply(config.revisions());
            declareApps(config);
        });
    }

    public void apply(Config config) {
        declareApps(config);
        standalone.openPortsOf(config.revisions());
    }

    private void declareApps(Config config) {
        standalone.server.asOneChange(() -> generations.apply(config.revisions(), config.own()));
    }

    public void onHangUp(Runnable reload) {
        SignalHandlers.onHangUp(reload, () -> standalone.signal.complete("HUP"));
    }

    public void awaitSignal() {
        standalone.awaitSignal();
    }

    public void awaitStop() {
        stop(standalone.awaitSignal());
    }

    public void stop(Duration listenOn) {
        standalone.stop(listenOn, platform::close);
    }
}
