package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** HAProxy in TCP mode, with one thread. Splicing helps it with large streams, and costs it with small messages. */
record HaproxyTcp(boolean splices) implements ProxyUnderTest {
    private static final String CONFIG = """
            global
              nbthread 1
              maxconn 4096
              tune.bufsize 65536
            listen proxy
              mode tcp
              timeout connect 5s
              timeout client 5m
              timeout server 5m
              bind 127.0.0.1:%d
              %s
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
                harness.folder().resolve("haproxy-" + port + ".cfg"),
                CONFIG.formatted(port, splices ? "option splice-response" : "", backend.getAuthority()));
        ChildProcess process =
                harness.start(name(), pin, TestHarness.program("haproxy"), "-db", "-f", config.toString());
        process.await("HAProxy listening", () -> Loopback.accepts(port));
        return new RunningServer(process, Loopback.url(port));
    }
}
