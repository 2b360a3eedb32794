package io.wakeline.loadtest.memory;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.memory.WaitingClients.Kind;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures growth from a first batch of held requests, which pays for loaded classes and the first pooled buffers. */
@Command(name = "held-memory", description = "Measures the heap and direct memory of each held GET and TCP connection.")
public final class HeldMemoryBenchmark implements Callable<Integer> {
    private static final String APP = "sleeping";
    private static final int FIRST_BATCH = 1000;

    @Option(names = "--requests", description = "Held requests to measure.")
    int requests = 8000;

    @Option(names = "--streams", description = "Requests on each HTTP/2 connection.")
    int streams = 100;

    @Option(names = "--classes", description = "How many of the largest classes to list.")
    int classes = 8;

    @Option(names = "--goal", paramLabel = "BYTES", description = "Fail if a request costs more than this.")
    int goal = 4096;

    @Override
    public Integer call() throws IOException, InterruptedException {
        long http1 = report("GET on HTTP/1.1", measure(Kind.HTTP1));
        long http2 = report("GET on HTTP/2, " + streams + " streams on a connection", measure(Kind.HTTP2));
        long tcp = report("TCP connection", measure(Kind.TCP));
        if (Math.max(Math.max(http1, http2), tcp) > goal) {
            throw new LoadTestFailure("a held request costs more than the goal of " + goal + " bytes");
        }
        return 0;
    }

    private JvmFootprint measure(Kind kind) throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            int all = FIRST_BATCH + requests;
            // The app is never allowed to listen.
            Map<String, Object> settings =
                    new HashMap<>(Map.of("command", new AppControl(harness).command(), "max-held", all));
            int port = Loopback.freePort();
            settings.putAll(kind == Kind.TCP ? Map.of("protocol", "tcp", "listen", port) : Map.of("hosts", "*"));
            String options = JvmFootprint.JVM_FLAGS + " " + System.getenv().getOrDefault("JAVA_OPTS", "");
            RunningWakeline wakeline =
                    RunningWakeline.start(harness, List.of("env", "JAVA_OPTS=" + options), Map.of(APP, settings));
            URI url = kind == Kind.TCP ? Loopback.url(port) : wakeline.url();
            try (WaitingClients clients = new WaitingClients(url, kind, streams)) {
                JvmFootprint before = holding(FIRST_BATCH, clients, wakeline, harness);
                return holding(all, clients, wakeline, harness).minus(before);
            }
        }
    }

    private static JvmFootprint holding(
            int count, WaitingClients clients, RunningWakeline wakeline, TestHarness harness)
            throws IOException, InterruptedException {
        ChildProcess.Condition allHeld = () -> wakeline.status(APP).path("held").asInt() == count;
        clients.growTo(count);
        wakeline.process().await(count + " requests being held at once", allHeld);
        JvmFootprint footprint = JvmFootprint.of(harness, wakeline.process());
        if (!allHeld.holds()) {
            throw wakeline.process().failure("requests ended while they were measured");
        }
        return footprint;
    }

    private long report(String protocol, JvmFootprint growth) {
        long each = (growth.heap() + growth.direct()) / requests;
        System.out.printf(
                "%s: %d bytes for each held one (heap %d, direct %d); goal %d%n",
                protocol, each, growth.heap() / requests, growth.direct() / requests, goal);
        growth.heapByClass().entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(classes)
                .forEach(row -> System.out.printf("  %6d  %s%n", row.getValue() / requests, row.getKey()));
        return each;
    }
}
