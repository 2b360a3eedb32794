package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** HAProxy with one thread, which shares its connections to the backend among clients. */
final class Haproxy implements ProxyUnderTest {
    private static final String CONFIG = """
            global
              nbthread 1
              maxconn 4096
              tune.bufsize 65536
            defaults
              mode http
              timeout connect 5s
              timeout client 5m
              timeout server 5m
            listen proxy
              bind 127.0.0.1:%d
              option forwardfor
              option splice-response
              http-request set-header X-Forwarded-Proto http
              http-request set-header X-Forwarded-Host %%[req.hdr(host)]
              http-reuse always
              server backend %s
            """;

    @Override
    public String name() {
        return "HAProxy";
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        Path config = Files.writeString(
                harness.folder().resolve("haproxy.cfg"), CONFIG.formatted(port, backend.getAuthority()));
        return RunningServer.awaiting(
                harness.start(name(), pin, TestHarness.program("haproxy"), "-db", "-f", config.toString()), port);
    }
}
