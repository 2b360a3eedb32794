package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code pause-after} on real processes. */
@Execution(CONCURRENT)
@Tag("slow")
class PauseIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    private static void awaitState(App app, String state) {
        await().untilAsserted(() -> assertThat(app.status().getMap()).containsEntry("state", state));
    }

    private static boolean isFrozen(long pid) throws IOException {
        return Files.readString(Path.of("/proc/" + pid + "/status")).contains("State:\tT");
    }

    private static App withCommands(String name, String... settings) throws IOException {
        return wakeline.app(
                name,
                script -> SharedWakeline.parse(
                                "pause-after: 1s",
                                "dir: " + script.folder(),
                                "pause-command: echo pause $PORT >> calls",
                                "resume-command: while [ -e resume.shut ]; do sleep 0.05; done; echo resume >> calls")
                        .mergeIn(SharedWakeline.parse(settings)));
    }

    private static List<String> calls(Path folder) throws IOException {
        return Files.readAllLines(folder.resolve("calls")).stream()
                .map(line -> line.replaceAll("\\d+", "N"))
                .toList();
    }

    @Test
    void theWholeTreeIsFrozenARequestResumesItAndSleepAfterStopsItGently() throws Exception {
        App app = wakeline.app(
                "tree",
                script -> SharedWakeline.parse(
                        "pause-after: 1s",
                        "dir: " + script.folder(),
                        "command: trap 'echo > had-sigterm; exit' TERM; sleep 600 & echo $$ $! > pids; "
                                + String.join(" ", script.command("v1")) + " & wait"));
        app.awake();
        List<Long> pids = Stream.concat(
                        Stream.of(Files.readString(app.script().folder().resolve("pids"))
                                        .strip()
                                        .split(" "))
                                .map(Long::valueOf),
                        app.script().starts().stream())
                .toList();
        awaitState(app, "paused");
        await().until(() -> isFrozen(pids.get(0)) && isFrozen(pids.get(1)) && isFrozen(pids.get(2)));

        app.script().block("answer");
        Client request = app.send("POST /work", "Content-Length: 0", "X-Script: pass answer");
        await().until(() -> !isFrozen(pids.get(0)) && !isFrozen(pids.get(1)) && !isFrozen(pids.get(2)));
        app.script().unblock("answer");
        assertThat(request.finish().statusAndOutcome()).isEqualTo("200");
        awaitState(app, "paused");

        app.set("sleep-after: 2s");
        app.awaitAsleep();
        assertThat(app.script().starts()).hasSize(1);
        assertThat(app.script().folder().resolve("had-sigterm")).exists();
        assertThat(pids).noneMatch(Jvm::isRunning);
    }

    @Test
    void anOpenResponseIsNotFrozen() throws Exception {
        App app = wakeline.app("stream", "pause-after: 1s");
        Message response = app.get("/x", "X-Script: chunk, pause 2500, chunk");
        assertThat(response.body()).isEqualTo("chunk\nchunk\n");
        awaitState(app, "paused");
        assertThat(wakeline.admin().activity("stream").getJsonArray("events").stream()
                        .map(event -> ((JsonObject) event).getString("kind")))
                .containsExactly("pause", "wake");
    }

    @Test
    void commandsTakeThePlaceOfFreezingAndTheLastResumeComesBeforeTheStop() throws Exception {
        App app = withCommands("model").awake();
        awaitState(app, "paused");
        assertThat(isFrozen(app.script().starts().get(0))).isFalse();

        app.script().block("resume");
        Client request = app.send("GET /x");
        app.awaitCounts(1, 0);
        app.script().unblock("resume");
        assertThat(request.finish().statusAndOutcome()).isEqualTo("200");
        awaitState(app, "paused");
        assertThat(wakeline.command("sleep", "model").run().exit()).isZero();

        assertThat(calls(app.script().folder())).containsExactly("pause N", "resume", "pause N", "resume");
        assertThat(app.script().alive()).isEmpty();
        assertThat(app.script().starts()).hasSize(1);
    }

    @Test
    void aRequestDuringThePauseCommandWaitsForItAndTheResume() throws Exception {
        App app = withCommands(
                "slow",
                "pause-command: echo pause >> calls; while [ -e pause.shut ]; do sleep 0.05; done; echo paused >> calls");
        app.script().block("pause");
        app.awake();
        await().until(() -> Files.exists(app.script().folder().resolve("calls")));
        Client request = app.send("GET /x");
        app.awaitCounts(1, 0);
        app.script().unblock("pause");

        assertThat(request.finish().statusAndOutcome()).isEqualTo("200");
        assertThat(calls(app.script().folder())).startsWith("pause", "paused", "resume");
    }

    @ParameterizedTest
    @CsvSource({"pause, paused", "resume, resumed"})
    void anInstanceWhoseCommandFailsIsReplacedAndNoRequestIsLost(String command, String verb) throws Exception {
        App app = withCommands("failing-" + command, command + "-command: echo no GPU; exit 3")
                .awake();
        awaitState(app, command.equals("pause") ? "asleep" : "paused");

        assertThat(app.get("/x").statusAndOutcome()).isEqualTo("200");
        assertThat(app.script().starts()).hasSize(2);
        assertThat(wakeline.admin().activity(app.name()).encode())
                .contains("could not be " + verb + ": " + command + "-command exits with code 3: no GPU");
    }

    @Test
    void anInstanceThatDiesWhileFrozenIsNotResumed() throws Exception {
        App app = wakeline.app("killed", "pause-after: 1s").awake();
        awaitState(app, "paused");
        ProcessHandle.of(app.script().starts().get(0)).orElseThrow().destroyForcibly();
        app.awaitAsleep();
        assertThat(app.get("/x").statusAndOutcome()).isEqualTo("200");
    }

    @Test
    void aRestartOrAnEditReplacesAPausedInstance() throws Exception {
        App app = wakeline.app("edited", "pause-after: 1s").awake();
        awaitState(app, "paused");
        assertThat(wakeline.command("restart", "edited").run().exit()).isZero();
        assertThat(app.script().starts()).hasSize(2);
        awaitState(app, "paused");

        app.deploy("v2");
        await().until(() -> app.script()
                        .alive()
                        .equals(app.script()
                                .starts()
                                .subList(2, app.script().starts().size()))
                && !app.script().alive().isEmpty());
        assertThat(app.get("/x").header("X-Version")).isEqualTo("v2");
    }

    @ParameterizedTest
    @CsvSource({"KILL, false", "KILL, true", "TERM, false", "TERM, true"})
    void itIsResumedBeforeItIsStoppedWhenWakelineEnds(String signal, boolean byCommand, @TempDir Path folder)
            throws Exception {
        String app = "trap 'echo stop >> calls; exit' TERM; echo $$ > pid; "
                + String.join(" ", new ScriptedAppControl(folder).command("v1")) + " & wait";
        List<String> commands = byCommand
                ? List.of(
                        "--set",
                        "pause-command=kill -STOP $(cat pid)",
                        "--set",
                        "resume-command=[\"sh\", \"-c\", \"echo resume $PORT >> calls\"]")
                : List.of();
        try (Wakeline own = new Wakeline(Invocation.wakeline(folder, "run", "--set", "pause-after=1s")
                .onFreePorts()
                .with(commands)
                .with(List.of("--", app)))) {
            assertThat(own.get("any", "/").status()).isEqualTo(200);
            long pid = Long.parseLong(Files.readString(folder.resolve("pid")).strip());
            await().until(() -> own.admin().revision("app").getString("state").equals("paused") && isFrozen(pid));
            own.signal(signal);
            own.awaitExit();
            await().until(() -> !Jvm.isRunning(pid)
                    && new ScriptedAppControl(folder).alive().isEmpty());
        }
        assertThat(calls(folder)).isEqualTo(byCommand ? List.of("resume N", "stop") : List.of("stop"));
    }
}
