package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The certificate that every proxy of a test serves. */
final class SelfSignedCertificate {
    private SelfSignedCertificate() {}

    /** The folder with {@code proxy.crt} and {@code proxy.key}, made on first use. */
    static Path folder(TestHarness harness) throws IOException, InterruptedException {
        Path folder = harness.folder().resolve("certificates");
        if (!Files.exists(folder)) {
            Files.createDirectory(folder);
            String request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
            ChildProcess openssl = harness.start(
                    "openssl",
                    List.of(request.split(" ", -1)),
                    "-out",
                    folder.resolve("proxy.crt").toString(),
                    "-keyout",
                    folder.resolve("proxy.key").toString());
            if (openssl.awaitExit(Duration.ZERO) != 0) {
                throw openssl.failure("openssl made no certificate");
            }
        }
        return folder;
    }
}
