package io.wakeline.server;

import io.wakeline.platform.docker.DockerPlatform;
import io.wakeline.platform.docker.EngineAddress;
import io.wakeline.probe.Prober;
import io.wakeline.settings.Settings;
import io.wakeline.state.FileStore;
import io.wakeline.time.Scheduler;
import io.wakeline.time.ThreadScheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Wakeline whose instances are containers of a Docker engine. They outlive it. */
public final class DockerServer {
    private static final Logger LOG = LoggerFactory.getLogger(DockerServer.class);

    private final EngineAddress engine;
    private final DockerPlatform platform;
    private final StandaloneServer standalone;
    /** Opening a port blocks, which the platform's thread must not. */
    private final Scheduler portThread = new ThreadScheduler("wakeline-docker-ports");

    private String engineName = "";

    public DockerServer(EngineAddress engine, Settings defaults, Path stateFolder, ServerOptions options)
            throws IOException {
        Prober prober = new Prober();
        this.engine = engine;
        this.platform = new DockerPlatform(engine, defaults, prober);
        this.standalone = new StandaloneServer(
                platform,
                platform.thread(),
                () -> {},
                new FileStore(Optional.of(stateFolder.resolve("docker."))),
                prober,
                options);
    }

    /** Serves until a signal has come and the requests have finished. */
    public void run() throws IOException {
        standalone.start(platform::problems, ports -> {
            platform.setTrafficPort(ports.traffic().getPort());
            engineName = platform.start(revisions -> portThread.execute(() -> standalone.openPortsOf(revisions)));
            portThread.run(() -> {}).toCompletableFuture().join();
        });
        LOG.info("Serving the containers labelled wakeline.enabled=true of {}, {}", engine, engineName);
        standalone.stop(standalone.awaitSignal(), platform::close);
    }
}
