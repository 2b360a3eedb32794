package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.TestHarness;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** h2load, with one thread and HTTP/2 by prior knowledge. */
record H2load(int connections, int streams) implements LoadGenerator {
    private static final Pattern COUNTS = Pattern.compile("(\\d+) succeeded, (\\d+) failed");

    @Override
    public List<String> command(TestHarness harness, RunningServer server, Duration duration) {
        return List.of(
                "h2load",
                "-c" + connections,
                "-m" + streams,
                "-D" + duration.toSeconds(),
                server.http2().toString());
    }

    @Override
    public RequestCounts read(String output) {
        return LoadGenerator.find(COUNTS, output);
    }
}
