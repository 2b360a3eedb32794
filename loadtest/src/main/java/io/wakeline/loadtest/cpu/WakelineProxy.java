package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.rig.Rig;
import io.wakeline.loadtest.rig.RunningWakeline;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Wakeline as shipped, with routing, counting, timeouts and metrics on.
 *
 * @param sleepers further apps, each with a host of its own, that get no request
 */
record WakelineProxy(String name, int threads, int sleepers) implements ProxyUnderTest {
    static final WakelineProxy USUAL = new WakelineProxy("Wakeline", 1, 0);

    @Override
    public RunningServer start(Rig rig, List<String> pin, URI backend) throws IOException, InterruptedException {
        Map<String, Map<String, Object>> apps = new HashMap<>();
        for (int i = 0; i < sleepers; i++) {
            apps.put("app-" + i, Map.of("hosts", "app-" + i + ".test", "command", "true"));
        }
        apps.put("backend", RunningWakeline.alreadyRunning(backend));
        RunningWakeline wakeline = RunningWakeline.start(rig, pin, apps, "--threads", String.valueOf(threads));
        return new RunningServer(wakeline.process(), wakeline.url());
    }

    @Override
    public boolean compiles() {
        return true;
    }
}
