package io.wakeline.loadtest.memory;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Holds a very large backlog in a small heap, and then serves it. */
@Command(
        name = "held-crowd",
        description = "Holds 100,000 HTTP/2 requests in a 640 MiB process, and then serves them all.")
public final class LargeBacklogBenchmark implements Callable<Integer> {
    private static final String APP = "sleeping";
    private static final int STREAMS = 1000;

    @Option(names = "--connections", description = "Connections, each of 1,000 requests.")
    int connections = 100;

    @Option(names = "--heap", paramLabel = "MIB", description = "Wakeline's -Xmx.")
    int heap = 512;

    @Option(names = "--goal", paramLabel = "MIB", description = "Fail if the process grows past this.")
    int goal = 640;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int requests = connections * STREAMS;
        try (TestHarness harness = TestHarness.open()) {
            AppControl app = new AppControl(harness);
            RunningWakeline wakeline = RunningWakeline.start(
                    harness,
                    List.of(
                            "env",
                            "JAVA_OPTS=-Xmx" + heap + "m " + System.getenv().getOrDefault("JAVA_OPTS", "")),
                    Map.of(
                            APP,
                            Map.of(
                                    "hosts",
                                    "*",
                                    "command",
                                    app.command(),
                                    "max-held",
                                    requests,
                                    "max-concurrency",
                                    256)));
            ChildProcess client = harness.start(
                    "h2load",
                    List.of(),
                    "h2load",
                    "-n" + requests,
                    "-c" + connections,
                    "-m" + STREAMS,
                    wakeline.url().toString());
            client.await(
                    requests + " requests being held at once",
                    () -> wakeline.status(APP).path("held").asInt() == requests);
            app.allowListening();
            client.awaitExit(Duration.ofMinutes(1));
            if (!client.output().contains("status codes: " + requests + " 2xx")) {
                throw client.failure("not every request was served");
            }
            System.out.println(requests + " requests held at once, and then all served.");
            Goals goals = new Goals();
            goals.atMost("Peak resident MiB", wakeline.process().memory("VmHWM") / 1048576.0, goal);
            return goals.finish();
        }
    }
}
