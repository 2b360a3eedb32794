package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** wrk, with one thread and a fixed number of HTTP/1.1 connections. */
record Wrk(int connections, String path, boolean keepAlive) implements LoadGenerator {
    private static final Pattern COUNTS = Pattern.compile("counts: (\\d+) requests, (\\d+) failed");
    private static final String SCRIPT = """
            function done(summary)
              local e = summary.errors
              local failed = e.status + e.connect + e.read + e.write + e.timeout
              print(string.format("counts: %d requests, %d failed", summary.requests, failed))
            end
            """;

    @Override
    public List<String> command(TestHarness harness, RunningServer server, Duration duration) throws IOException {
        Path script = Files.writeString(harness.folder().resolve("counts.lua"), SCRIPT);
        List<String> command = new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "-d" + duration.toSeconds()));
        command.addAll(keepAlive ? List.of() : List.of("-H", "Connection: close"));
        command.addAll(List.of(
                "--timeout",
                "10",
                "-s",
                script.toString(),
                server.url().resolve(path).toString()));
        return command;
    }

    @Override
    public RequestCounts read(String output) {
        return LoadGenerator.find(COUNTS, output);
    }
}
