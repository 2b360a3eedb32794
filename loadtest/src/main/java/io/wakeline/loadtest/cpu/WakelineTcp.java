package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Wakeline as shipped, with one thread and one app of {@code protocol: tcp}. */
record WakelineTcp() implements ProxyUnderTest {
    @Override
    public String name() {
        return "Wakeline";
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        int port = Loopback.freePort();
        Map<String, Object> app = new HashMap<>(RunningWakeline.alreadyRunning(backend));
        app.putAll(Map.of("hosts", "none", "protocol", "tcp", "listen", port));
        RunningWakeline wakeline = RunningWakeline.start(harness, pin, Map.of("backend", app), "--threads", "1");
        return new RunningServer(wakeline.process(), Loopback.url(port));
    }

    @Override
    public boolean compiles() {
        return true;
    }
}
