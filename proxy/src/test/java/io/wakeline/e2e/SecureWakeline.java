package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.tls.TestPair;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A {@link SharedWakeline} that also listens for TLS, with a folder of certificates that starts empty. */
final class SecureWakeline implements BeforeAllCallback, AfterAllCallback {
    private Path certificates;
    private SharedWakeline shared;
    private int port;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        Path parent = Files.createDirectories(Path.of(Jvm.jar()).resolveSibling("e2e"));
        certificates = Files.createTempDirectory(parent, "certificates");
        shared = new SharedWakeline("--tls-listen", "127.0.0.1:0", "--tls-dir", certificates.toString());
        shared.beforeAll(context);
        Matcher line = Pattern.compile("Listening on https://127\\.0\\.0\\.1:(\\d+)")
                .matcher(shared.running().log());
        assertThat(line.find()).as("the TLS port is announced").isTrue();
        port = Integer.parseInt(line.group(1));
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException, InterruptedException {
        shared.afterAll(context);
    }

    Path certificates() {
        return certificates;
    }

    SharedWakeline shared() {
        return shared;
    }

    int port() {
        return port;
    }

    /** Waits until the server presents the pair for the host, on either version of TLS. */
    void awaitServing(String host, TestPair pair) {
        Waits.await().ignoreExceptionsInstanceOf(IOException.class).untilAsserted(() -> {
            for (String version : List.of("TLSv1.2", "TLSv1.3")) {
                try (TlsClient client =
                        new TlsClient(port, host, offer -> offer.setProtocols(new String[] {version}), pair)) {
                    assertThat(client.served()).isEqualTo(pair.certificate());
                }
            }
        });
    }
}
