package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** HAProxy with one thread, which shares its connections to the backend among clients. */
final class Haproxy implements ProxyUnderTest {
    private static final String COMMON = """
            global
              nbthread 1
              maxconn 4096
              tune.bufsize 65536
            listen proxy
              bind 127.0.0.1:%d
              timeout connect 5s
              timeout client 5m
              timeout server 5m
              server backend %s
            """;

    private static final String HTTP = """
            mode http
            option forwardfor
            option splice-response
            http-request set-header X-Forwarded-Proto http
            http-request set-header X-Forwarded-Host %[req.hdr(host)]
            http-reuse always
            """;

    @Override
    public String name() {
        return "HAProxy";
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        return RunningServer.awaiting(launch(harness, pin, port, backend, HTTP), port);
    }

    /** Starts one in any mode. The {@code options} are further lines of its {@code listen} section. */
    static ChildProcess launch(TestHarness harness, List<String> pin, int port, URI backend, String options)
            throws IOException {
        Path config = Files.writeString(
                harness.folder().resolve("haproxy-" + port + ".cfg"),
                COMMON.formatted(port, backend.getAuthority()) + options.indent(2));
        return harness.start("HAProxy", pin, TestHarness.program("haproxy"), "-db", "-f", config.toString());
    }
}
