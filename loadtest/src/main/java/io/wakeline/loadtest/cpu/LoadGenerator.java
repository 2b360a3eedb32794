package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A load generator: how to call it, and how to read what it prints. */
interface LoadGenerator {
    /** The failed ones are error statuses, socket errors and timeouts. */
    record RequestCounts(long requests, long failed) {}

    List<String> command(TestHarness harness, RunningServer server, Duration duration) throws IOException;

    RequestCounts read(String output);

    /** Runs it to its end, and fails if a request did. */
    default ChildProcess run(TestHarness harness, List<String> pin, RunningServer server, Duration duration)
            throws IOException, InterruptedException {
        ChildProcess client =
                harness.start("client", pin, command(harness, server, duration).toArray(String[]::new));
        if (client.awaitExit(duration) != 0) {
            throw client.failure("the load generator failed");
        }
        RequestCounts counts = read(client.output());
        if (counts.failed() > 0 || counts.requests() == 0) {
            throw server.process()
                    .failure(counts.failed() + " of " + counts.requests() + " requests failed:\n" + client.output());
        }
        return client;
    }

    /** Reads the pattern's two groups as the requests and the failures. */
    static RequestCounts find(Pattern pattern, String output) {
        Matcher counts = pattern.matcher(output);
        if (!counts.find()) {
            throw new LoadTestFailure("the load generator printed no counts:\n" + output);
        }
        return new RequestCounts(Long.parseLong(counts.group(1)), Long.parseLong(counts.group(2)));
    }
}
