package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.List;

/** HAProxy in TCP mode, with one thread. Splicing helps it with large streams, and costs it with small messages. */
record HaproxyTcp(boolean splices) implements ProxyUnderTest {
    @Override
    public String name() {
        return "HAProxy";
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        String options = splices ? "mode tcp\noption splice-response" : "mode tcp";
        ChildProcess process = new Haproxy(Setup.PLAIN).launch(harness, pin, port, backend, options);
        process.await("HAProxy listening", () -> Loopback.accepts(port));
        return new RunningServer(process, Loopback.url(port));
    }
}
