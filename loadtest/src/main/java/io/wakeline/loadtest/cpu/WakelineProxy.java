package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Wakeline as shipped, with routing, counting, timeouts and metrics on.
 *
 * @param idleApps further apps, each with a host of its own, that get no request
 */
record WakelineProxy(String name, int threads, int idleApps, Setup setup) implements ProxyUnderTest {
    static final WakelineProxy DEFAULT = of(Setup.PLAIN);

    WakelineProxy(String name, int threads, int idleApps) {
        this(name, threads, idleApps, Setup.PLAIN);
    }

    static WakelineProxy of(Setup setup) {
        return new WakelineProxy("Wakeline", 1, 0, setup);
    }

    @Override
    public RunningServer start(TestHarness harness, List<String> pin, URI backend)
            throws IOException, InterruptedException {
        Map<String, Map<String, Object>> apps = new HashMap<>();
        for (int i = 0; i < idleApps; i++) {
            apps.put("app-" + i, Map.of("hosts", "app-" + i + ".test", "command", "true"));
        }
        Map<String, Object> settings = new HashMap<>(RunningWakeline.alreadyRunning(backend));
        settings.put("protocol", setup == Setup.GRPC ? "h2c" : "http1");
        apps.put("backend", settings);
        List<String> flags = new ArrayList<>(List.of("--threads", String.valueOf(threads)));
        int securePort = Loopback.freePort();
        if (setup == Setup.TLS) {
            flags.addAll(List.of("--tls-listen", "127.0.0.1:" + securePort));
            flags.addAll(
                    List.of("--tls-dir", SelfSignedCertificate.folder(harness).toString()));
        }
        RunningWakeline wakeline = RunningWakeline.start(harness, pin, apps, flags.toArray(String[]::new));
        return setup == Setup.TLS
                ? RunningServer.listening(wakeline.process(), securePort, setup)
                : new RunningServer(wakeline.process(), wakeline.url());
    }

    @Override
    public boolean compiles() {
        return true;
    }
}
