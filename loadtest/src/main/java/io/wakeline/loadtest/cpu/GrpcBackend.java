package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * nghttpd, answering each POST as a unary gRPC method does: headers, one message, and trailers. nginx would answer
 * before it had read the request, and then reset the stream.
 */
final class GrpcBackend {
    static final String METHOD = "/bench.Echo/Call";

    /** Uncompressed, 12 bytes long, and with one string field. */
    private static final String MESSAGE = "\0\0\0\0\f\n\nxxxxxxxxxx";

    private GrpcBackend() {}

    /** The file with the message that goes both ways. */
    static Path message(TestHarness harness) {
        return harness.folder().resolve("grpc" + METHOD);
    }

    static RunningServer start(TestHarness harness, List<String> pin) throws IOException, InterruptedException {
        Files.createDirectories(harness.folder().resolve("grpc/bench.Echo"));
        Files.writeString(message(harness), MESSAGE);
        int port = Loopback.freePort();
        ChildProcess process = harness.start(
                "nghttpd",
                pin,
                TestHarness.program("nghttpd"),
                "--no-tls",
                "--address=127.0.0.1",
                "--no-content-length",
                "--trailer=grpc-status: 0",
                "--htdocs=" + harness.folder().resolve("grpc"),
                String.valueOf(port));
        process.await("nghttpd listening", () -> Loopback.accepts(port));
        return new RunningServer(process, Loopback.url(port));
    }
}
