package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.Postgres;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/** pgbench with one of its built-in scripts. A transaction counts as a request. */
record Pgbench(String script, int clients) implements LoadGenerator {
    private static final Pattern COUNTS =
            Pattern.compile("actually processed: (\\d+)\\s+number of failed transactions: (\\d+)");

    @Override
    public List<String> command(TestHarness harness, RunningServer server, Duration duration) throws IOException {
        String port = String.valueOf(server.url().getPort());
        return Postgres.client("pgbench", port, "-n", "-b" + script, "-c" + clients, "-T" + duration.toSeconds());
    }

    @Override
    public RequestCounts read(String output) {
        return LoadGenerator.find(COUNTS, output);
    }
}
