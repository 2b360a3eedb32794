package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Traefik with one route from a file. Go sizes itself for the one core that it is pinned to. */
final class Traefik implements ProxyUnderTest {
    private static final String ROUTES = """
            http:
              routers:
                all: {rule: "PathPrefix(`/`)", service: backend}
              services:
                backend: {loadBalancer: {servers: [{url: "http://%s"}]}}
            """;

    @Override
    public String name() {
        return "Traefik";
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        Path routes =
                Files.writeString(harness.folder().resolve("routes.yaml"), ROUTES.formatted(backend.getAuthority()));
        ChildProcess process = harness.start(
                name(),
                pin,
                "traefik",
                "--global.checknewversion=false",
                "--global.sendanonymoususage=false",
                "--entrypoints.web.address=127.0.0.1:" + port,
                "--serverstransport.maxidleconnsperhost=1024",
                "--providers.file.watch=false",
                "--providers.file.filename=" + routes);
        return RunningServer.awaiting(process, port);
    }
}
