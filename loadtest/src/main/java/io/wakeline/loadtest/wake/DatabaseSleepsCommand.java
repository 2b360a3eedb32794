package io.wakeline.loadtest.wake;

import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.Postgres;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A writer whose pauses lie around {@code sleep-after}, so that its connections meet every step of a sleep. It never
 * tries again, so one connection that fails ends the test. Commits are asynchronous: Postgres keeps the last of them
 * only if it is stopped cleanly.
 */
@Command(name = "database-sleeps", description = "Checks that Postgres loses no committed row as it sleeps and wakes.")
public final class DatabaseSleepsCommand implements Callable<Integer> {
    private static final int ROWS_IN_A_WRITE = 10;
    private static final int MOST_WRITES_FOR_A_SLEEP = 10;

    @Option(names = "--sleeps", description = "How often the database must go to sleep.")
    int sleeps = 100;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            String port = String.valueOf(Loopback.freePort());
            RunningWakeline wakeline = RunningWakeline.start(harness, List.of(), Map.of("db", settings(harness, port)));
            sql(harness, port, "create table rows (id int primary key)");
            sql(harness, port, "alter system set synchronous_commit = off");
            sql(harness, port, "alter system set wal_writer_delay = '10s'");

            Set<String> committed = new HashSet<>();
            Random pauses = new Random();
            while (count(wakeline, "going to sleep") < sleeps) {
                int first = committed.size();
                if (first > sleeps * MOST_WRITES_FOR_A_SLEEP * ROWS_IN_A_WRITE) {
                    throw wakeline.process().failure("the database hardly ever sleeps");
                }
                String insert = "insert into rows select generate_series(%d, %d) returning id";
                committed.addAll(sql(harness, port, insert.formatted(first, first + ROWS_IN_A_WRITE - 1)));
                Thread.sleep(1000 + pauses.nextInt(1500));
            }

            Set<String> lost = new HashSet<>(committed);
            sql(harness, port, "select id from rows").forEach(lost::remove);
            System.out.printf(
                    "%d rows in %d connections, over %d sleeps and %d starts%n",
                    committed.size(),
                    committed.size() / ROWS_IN_A_WRITE,
                    count(wakeline, "going to sleep"),
                    count(wakeline, "ready to accept connections"));
            Goals goals = new Goals();
            goals.atMost("Committed rows that were lost", lost.size(), 0);
            goals.atMost("Starts that needed crash recovery", (double) count(wakeline, "not properly shut down"), 0);
            return goals.finish();
        }
    }

    private static Map<String, Object> settings(TestHarness harness, String port)
            throws IOException, InterruptedException {
        return Map.of(
                "protocol",
                "tcp",
                "listen",
                port,
                "command",
                Postgres.create(harness).server("$PORT"),
                "ready-command",
                Postgres.client("pg_isready", "$PORT"),
                "stop-signal",
                "INT",
                "sleep-after",
                "1s");
    }

    private static List<String> sql(TestHarness harness, String port, String statement)
            throws IOException, InterruptedException {
        return Postgres.run(harness, Postgres.client("psql", port, "-XAtq", "-c", statement))
                .lines()
                .toList();
    }

    private static long count(RunningWakeline wakeline, String words) throws IOException {
        return Pattern.compile(words)
                .matcher(wakeline.process().output())
                .results()
                .count();
    }
}
