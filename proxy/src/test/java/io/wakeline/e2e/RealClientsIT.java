package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** curl and h2load, each against an app that has never started, with keys that OpenSSL wrote. */
@Tag("programs")
@Execution(CONCURRENT)
class RealClientsIT {
    @RegisterExtension
    static final SecureWakeline wakeline = new SecureWakeline();

    private static final AtomicInteger apps = new AtomicInteger();

    @TempDir
    Path folder;

    @BeforeAll
    static void makeCertificates(@TempDir Path scratch) throws Exception {
        run(scratch, "openssl genrsa -traditional -out rsa.key 2048");
        run(scratch, "openssl ecparam -genkey -name secp384r1 -out ec.key");
        for (String kind : List.of("rsa", "ec")) {
            run(
                    scratch,
                    "openssl req -x509 -days 1 -subj /CN=%1$s -addext subjectAltName=DNS:*.%1$s.test -key %1$s.key -out %1$s.crt"
                            .formatted(kind));
            for (String file : List.of(kind + ".key", kind + ".crt")) {
                Files.copy(scratch.resolve(file), wakeline.certificates().resolve(file));
            }
        }
        Waits.await()
                .untilAsserted(
                        () -> assertThat(wakeline.shared().running().log()).contains("[*.rsa.test]", "[*.ec.test]"));
    }

    @ParameterizedTest
    @CsvSource({
        "http, rsa, --http1.1, 1.1",
        "http, rsa, --http2-prior-knowledge, 2",
        "https, rsa, --http2, 2",
        "https, ec, --http2, 2",
        "https, ec, --http2 --tls-max 1.2, 2",
        "https, rsa, --http1.1, 1.1",
        "https, ec, --no-alpn --http1.1, 1.1",
        "https, ec, --http1.0, 1.1"
    })
    void curlWakesAnApp(String scheme, String kind, String flags, String version) throws Exception {
        Invocation.Result result = curl(sleepingApp(kind), scheme, kind, flags);
        assertThat(result.out())
                .startsWith("HTTP/" + version + " 200")
                .containsIgnoringCase("Server-Timing: wakeline-hold")
                .containsIgnoringCase("X-Forwarded-Proto: " + scheme + "\r\n");
    }

    @ParameterizedTest
    @CsvSource({"http, --http1.1", "http, --http2-prior-knowledge", "https, --http1.1", "https, --http2"})
    void curlUploadsWithExpectContinue(String scheme, String flags) throws Exception {
        Files.write(folder.resolve("upload"), new byte[3_000_000]);
        // curl would otherwise send the body after a second, told or not.
        String upload = " --header Expect:100-continue --expect100-timeout 600 --upload-file upload";
        Invocation.Result result = curl(sleepingApp("ec"), scheme, "ec", flags + upload);
        assertThat(result.out()).containsIgnoringCase("X-Body-Length: 3000000\r\n");
        // On HTTP/2, curl 7 sends the body without waiting, so there may be nothing to invite.
        if (flags.equals("--http1.1")) {
            assertThat(result.out()).startsWith("HTTP/1.1 100");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "http, --max-concurrent-streams=50, h2c",
        "https, --max-concurrent-streams=50, h2",
        "https, --h1, http/1.1"
    })
    void h2loadWakesAnAppOnceAndLosesNothing(String scheme, String flag, String protocol) throws Exception {
        App app = sleepingApp("ec");
        Invocation.Result result = run(
                folder,
                "h2load --requests=400 --clients=4 %s --connect-to=127.0.0.1:%d %s://%s.ec.test/x"
                        .formatted(flag, port(scheme), scheme, app.name()));
        assertThat(result.out()).contains("Application protocol: " + protocol + "\n", "400 succeeded", "400 2xx");
        assertThat(app.script().starts()).hasSize(1);
        app.awaitCounts(0, 0);
    }

    private static App sleepingApp(String kind) throws IOException {
        String name = "app" + apps.incrementAndGet();
        return wakeline.shared().app(name, "hosts: " + name + "." + kind + ".test");
    }

    private Invocation.Result curl(App app, String scheme, String kind, String flags) throws Exception {
        Files.copy(wakeline.certificates().resolve(kind + ".crt"), folder.resolve("trusted.crt"));
        return run(
                folder,
                "curl --disable --noproxy * --silent --show-error --dump-header - --cacert trusted.crt %s --connect-to ::127.0.0.1:%d %s://%s.%s.test/x"
                        .formatted(flags, port(scheme), scheme, app.name(), kind));
    }

    private static int port(String scheme) {
        return scheme.equals("https")
                ? wakeline.port()
                : wakeline.shared().running().port();
    }

    private static Invocation.Result run(Path folder, String command) throws Exception {
        Invocation.Result result = new Invocation(folder, List.of(command.split(" "))).run();
        assertThat(result.exit())
                .as("exit status of %s, which said: %s", command, result.err())
                .isZero();
        return result;
    }
}
