package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import io.wakeline.e2e.Invocation.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that end by themselves: their output, their exit status, and one plain message for each mistake. */
@Execution(CONCURRENT)
class CommandLineIT {
    private static final String GOOD = "apps:\n  docs:\n    hosts: [docs.test]\n    command: serve\n";

    @TempDir
    Path folder;

    @Test
    @Tag("slow")
    void helpNamesTheCommands() throws Exception {
        Result result = wakeline("--help").run();

        assertThat(result.exit()).isZero();
        assertThat(result.out()).contains("run", "demo", "check");
    }

    @Test
    void versionIsTheBuilds() throws Exception {
        Result result = wakeline("--version").run();

        assertThat(result.exit()).isZero();
        assertThat(result.out()).containsPattern("(?i)wakeline \\d+\\.\\d+\\.\\d+");
    }

    @Test
    void checkPrintsTheSettingsInForce() throws Exception {
        Files.writeString(
                folder.resolve("a.yaml"), "defaults: {timeout: 11s, sleep-after: 12s}\n" + GOOD + "    max-held: 13\n");

        Result result = wakeline("check", "a.yaml", "--set", "timeout=14s", "--set", "max-held=15")
                .run();

        assertThat(result.exit()).isZero();
        assertThat(result.out())
                .contains("docs.test")
                .containsPattern("timeout\\W+14s")
                .containsPattern("sleep-after\\W+12s")
                .containsPattern("max-held\\W+13");
    }

    @ParameterizedTest
    @ValueSource(strings = {"check", "run"})
    void aTypoNamesTheFileLineKeyAndNearestChoice(String command) throws Exception {
        Files.writeString(folder.resolve("a.yaml"), GOOD + "    sleep-aftr: 1m\n");

        assertOneMessage(wakeline(command, "a.yaml"), 2, "a.yaml:5", "sleep-aftr", "sleep-after");
    }

    @Test
    @Tag("slow")
    void aDuplicateKeyIsRefused() throws Exception {
        Files.writeString(folder.resolve("a.yaml"), GOOD + "    command: other\n");

        assertOneMessage(wakeline("check", "a.yaml"), 2, "a.yaml:5", "command");
    }

    @Test
    @Tag("slow")
    void aMissingFileIsNamed() throws Exception {
        assertOneMessage(wakeline("run"), 2, "wakeline.yaml");
    }

    @Test
    @Tag("slow")
    void aMistypedSetGetsTheNearestChoice() throws Exception {
        assertOneMessage(wakeline("run", "--set", "timeuot=1s", "--", "true"), 2, "timeuot", "timeout");
    }

    @Test
    @Tag("slow")
    void anUnknownFlagIsAWrongCall() throws Exception {
        Result result = wakeline("run", "--lisen", "127.0.0.1:0").run();

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.err()).contains("--lisen", "--listen").doesNotContain("Exception");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--listen", "--admin"})
    @Tag("slow")
    void aPortInUseIsAFailureAndAFlagWinsOverItsVariable(String flag) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + taken.getLocalPort();
            Invocation invocation = wakeline("run", flag, address, "--", "true");

            assertOneMessage(invocation, 1, address, "in use");
        }
    }

    @Test
    @Tag("slow")
    void theLogFormatAppliesFromTheFirstWarning() throws Exception {
        Files.writeString(folder.resolve("a.yaml"), GOOD + "    needs: missing\n");

        try (Wakeline running = new Wakeline(wakeline("run", "a.yaml").env("WAKELINE_LOG_FORMAT", "json"))) {
            assertThat(running.log().lines().map(JsonObject::new))
                    .anySatisfy(line -> assertThat(line.getString("message")).contains("no app 'missing'"));
        }
    }

    private Invocation wakeline(String... args) throws IOException {
        return Invocation.wakeline(folder, args)
                .env("WAKELINE_LISTEN", "127.0.0.1:0")
                .env("WAKELINE_ADMIN", "127.0.0.1:0");
    }

    private static void assertOneMessage(Invocation invocation, int exit, String... words) throws Exception {
        Result result = invocation.run();

        assertThat(result.err()).hasLineCount(1).contains(words).doesNotContain("Exception");
        assertThat(result.exit()).isEqualTo(exit);
    }
}
