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
record Haproxy(Setup setup) implements ProxyUnderTest {
    private static final String COMMON = """
            global
              nbthread 1
              maxconn 4096
              tune.bufsize 65536
            listen proxy
              bind 127.0.0.1:%d %s
              timeout connect 5s
              timeout client 5m
              timeout server 5m
              server backend %s %s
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
        ChildProcess process = launch(harness, pin, port, backend, HTTP);
        return setup == Setup.PLAIN
                ? RunningServer.awaiting(process, port)
                : RunningServer.listening(process, port, setup);
    }

    /** Starts it in any mode. The {@code options} are further lines of its {@code listen} section. */
    ChildProcess launch(TestHarness harness, List<String> pin, int port, URI backend, String options)
            throws IOException, InterruptedException {
        String bind = "";
        if (setup == Setup.TLS) {
            Path folder = SelfSignedCertificate.folder(harness);
            String both = Files.readString(folder.resolve("proxy.crt")) + Files.readString(folder.resolve("proxy.key"));
            bind = "ssl crt " + Files.writeString(harness.folder().resolve("haproxy.pem"), both);
        }
        String server = setup == Setup.GRPC ? "proto h2" : "";
        Path config = Files.writeString(
                harness.folder().resolve("haproxy-" + port + ".cfg"),
                COMMON.formatted(port, bind, backend.getAuthority(), server) + options.indent(2));
        return harness.start("HAProxy", pin, TestHarness.program("haproxy"), "-db", "-f", config.toString());
    }
}
