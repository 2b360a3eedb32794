package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.wakeline.tls.TestPair;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Which certificate is served, what is negotiated, and what the owner is told. */
@Execution(CONCURRENT)
@Tag("slow")
class TlsIT {
    @RegisterExtension
    static final SecureWakeline wakeline = new SecureWakeline();

    private static TestPair fallback;

    @BeforeAll
    static void addDefault() throws Exception {
        fallback = TestPair.ec("localhost").write(wakeline.certificates(), "default");
        wakeline.awaitServing("", fallback);
    }

    @ParameterizedTest
    @EnumSource
    void aSleepingAppIsWokenAndToldOfHttps(HttpClient.Version version) throws Exception {
        String name = version == HttpClient.Version.HTTP_2 ? "two" : "one";
        wakeline.shared().app(name, "hosts: localhost", "paths: /" + name);
        HttpClient client = HttpClient.newBuilder()
                .version(version)
                .sslContext(TlsClient.trusting(fallback))
                .build();
        HttpRequest request = HttpRequest.newBuilder(URI.create("https://localhost:" + wakeline.port() + "/" + name))
                .POST(HttpRequest.BodyPublishers.ofString("x".repeat(1_000_000)))
                .timeout(Waits.LIMIT)
                .build();

        HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());

        assertThat(response.version()).isEqualTo(version);
        assertThat(response.headers().firstValue("X-Body-Length")).hasValue("1000000");
        assertThat(response.body()).containsIgnoringCase("X-Forwarded-Proto: https\r\n");
    }

    @Test
    void theNameChoosesTheCertificateAndTheClientItsKindOfKey() throws Exception {
        TestPair wild = TestPair.rsa("*.sni.test").write(wakeline.certificates(), "wild");
        wakeline.awaitServing("a.sni.test", wild);
        wakeline.awaitServing("unknown.test", fallback);

        TestPair twin = TestPair.ec("*.sni.test").write(wakeline.certificates(), "twin");
        wakeline.awaitServing("a.sni.test", twin);
        Consumer<SSLParameters> onlyRsa =
                offer -> offer.setCipherSuites(new String[] {"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"});
        try (TlsClient client = new TlsClient(wakeline.port(), "a.sni.test", onlyRsa, wild, twin)) {
            assertThat(client.served()).isEqualTo(wild.certificate());
        }
    }

    @Test
    void aSecretIsRenewedAndABadRenewalIsReportedOnce() throws Exception {
        Path secret = wakeline.certificates().resolve("secret");
        TestPair first = TestPair.ec("renewed.test").mount(secret);
        wakeline.awaitServing("renewed.test", first);
        try (TlsClient early = new TlsClient(wakeline.port(), "renewed.test", offer -> {}, first)) {
            TestPair second = TestPair.ec("renewed.test");
            new TestPair(second.certificate(), first.key()).mount(secret);
            String message = "tls.key is not the key of the first certificate. The last good certificate stays in use";
            await().untilAsserted(() -> assertThat(problemsOf(secret)).containsExactly(message));
            wakeline.awaitServing("renewed.test", first);

            wakeline.awaitServing("renewed.test", second.mount(secret));
            await().untilAsserted(() -> assertThat(problemsOf(secret)).isEmpty());
            assertThat(wakeline.shared().running().log()).containsOnlyOnce(message);
            assertThat(early.send("GET / HTTP/1.1\r\nHost: none\r\n\r\n")
                            .response()
                            .statusAndOutcome())
                    .isEqualTo("404 no-route");
        }
    }

    @Test
    void failedHandshakesAreNotLogged() throws Exception {
        int before = wakeline.shared().running().log().length();
        Message answer =
                new Client(wakeline.port()).request("GET /", "localhost").finish();
        assertThat(answer.statusAndOutcome()).isEqualTo("400 bad-request");
        assertThat(answer.body()).contains("Use https://");
        for (String bytes : List.of("", "\26\3\1\0\100cut short", "\26\3\1\0\4\1\0\0\0", "\0\1\2\3\4\5\6")) {
            new Client(wakeline.port()).send(bytes).close();
            new Client(wakeline.port()).send(bytes).reset();
        }
        TestPair stranger = TestPair.ec("localhost");
        assertThatThrownBy(() -> new TlsClient(wakeline.port(), "", offer -> {}, stranger))
                .isInstanceOf(SSLException.class);
        Consumer<SSLParameters> weak =
                offer -> offer.setCipherSuites(new String[] {"TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA"});
        assertThatThrownBy(() -> new TlsClient(wakeline.port(), "", weak, fallback))
                .isInstanceOf(SSLException.class);

        wakeline.awaitServing("", fallback);
        assertThat(wakeline.shared().running().log().substring(before).lines())
                .noneMatch(line -> line.matches(".* (WARN|ERROR) .*")
                        && !line.contains(wakeline.certificates().toString()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--tls-listen 0|--tls-listen needs --tls-dir",
                "--upstream-ca nowhere.pem|--upstream-ca: 'nowhere.pem' does not exist",
                "--tls-dir .|--tls-dir needs --tls-listen",
                "--tls-listen 0 --tls-dir nowhere|'nowhere' is not a folder"
            },
            quoteCharacter = '"')
    void aWrongCallIsExplained(String flags, String message, @TempDir Path folder) throws Exception {
        Invocation.Result result = Invocation.wakeline(folder, "run")
                .onFreePorts()
                .with(List.of(flags.split(" ")))
                .with(List.of("--", "true"))
                .run();
        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains(message).hasLineCount(1);
    }

    private static List<String> problemsOf(Path secret) {
        return wakeline.shared().admin().status("problems").stream()
                .filter(problem -> problem.getString("object")
                        .equals(secret.resolve("tls.crt").toString()))
                .map(problem -> problem.getString("message"))
                .toList();
    }
}
