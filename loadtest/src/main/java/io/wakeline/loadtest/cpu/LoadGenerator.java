package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.rig.ChildProcess;
import io.wakeline.loadtest.rig.Failure;
import io.wakeline.loadtest.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A load generator: how to call it, and how to read what it prints. */
interface LoadGenerator {
    /** The failed ones are error statuses, socket errors and timeouts. */
    record Tally(long requests, long failed) {}

    List<String> command(Rig rig, RunningServer server, Duration duration) throws IOException;

    Tally read(String output);

    /** Runs it to its end, and fails if a request did. */
    default ChildProcess run(Rig rig, List<String> pin, RunningServer server, Duration duration)
            throws IOException, InterruptedException {
        ChildProcess client =
                rig.start("client", pin, command(rig, server, duration).toArray(String[]::new));
        if (client.awaitExit(duration) != 0) {
            throw client.failure("the load generator failed");
        }
        Tally tally = read(client.output());
        if (tally.failed() > 0 || tally.requests() == 0) {
            throw server.process()
                    .failure(tally.failed() + " of " + tally.requests() + " requests failed:\n" + client.output());
        }
        return client;
    }

    /** Reads the pattern's two groups as the requests and the failures. */
    static Tally find(Pattern pattern, String output) {
        Matcher tally = pattern.matcher(output);
        if (!tally.find()) {
            throw new Failure("the load generator printed no tally:\n" + output);
        }
        return new Tally(Long.parseLong(tally.group(1)), Long.parseLong(tally.group(2)));
    }
}
