package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.TestHarness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** h2load, with one thread and HTTP/2 by prior knowledge. It sends GETs, or unary calls to {@link GrpcBackend}. */
record H2load(int connections, int streams, boolean grpc) implements LoadGenerator {
    private static final Pattern COUNTS = Pattern.compile("(\\d+) succeeded, (\\d+) failed");

    @Override
    public List<String> command(TestHarness harness, RunningServer server, Duration duration) {
        List<String> command =
                new ArrayList<>(List.of("h2load", "-c" + connections, "-m" + streams, "-D" + duration.toSeconds()));
        if (grpc) {
            command.addAll(List.of("-H", "content-type: application/grpc", "-H", "te: trailers"));
            command.addAll(List.of("-d", GrpcBackend.message(harness).toString()));
        }
        command.add(server.http2().resolve(grpc ? GrpcBackend.METHOD : "/").toString());
        return command;
    }

    @Override
    public RequestCounts read(String output) {
        return LoadGenerator.find(COUNTS, output);
    }
}
