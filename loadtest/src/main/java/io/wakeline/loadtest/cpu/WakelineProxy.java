package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Wakeline as shipped, with routing, counting, timeouts and metrics on.
 *
 * @param idleApps further apps, each with a host of its own, that get no request
 */
record WakelineProxy(String name, int threads, int idleApps) implements ProxyUnderTest {
    static final WakelineProxy DEFAULT = new WakelineProxy("Wakeline", 1, 0);

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        Map<String, Map<String, Object>> apps = new HashMap<>();
        for (int i = 0; i < idleApps; i++) {
            apps.put("app-" + i, Map.of("hosts", "app-" + i + ".test", "command", "true"));
        }
        apps.put("backend", RunningWakeline.alreadyRunning(backend));
        RunningWakeline wakeline = RunningWakeline.start(harness, pin, apps, "--threads", String.valueOf(threads));
        return new RunningServer(wakeline.process(), wakeline.url());
    }

    @Override
    public boolean compiles() {
        return true;
    }
}
