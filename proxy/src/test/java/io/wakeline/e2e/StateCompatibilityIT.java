package io.wakeline.e2e;

import static io.wakeline.e2e.Build.CURRENT;
import static io.wakeline.e2e.Build.RELEASED;
import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** The release runs in a folder and stops, and this build goes on with the files that it left. */
@Tag("programs")
@Execution(CONCURRENT)
class StateCompatibilityIT {
    @TempDir
    Path folder;

    @Test
    void aFailedRevisionStaysPassedOverAndIsNotTriedAgain() throws Exception {
        ScriptedAppControl failing = new ScriptedAppControl(Files.createDirectory(folder.resolve("failing")));
        failing.block("start");
        configure("api: {hosts: api.test, revisions: {v1: {command: %s}, v2: {command: %s, progress-deadline: 1s}}}"
                .formatted(command(), new JsonArray(failing.command("v2"))));
        try (Wakeline released = start(RELEASED)) {
            assertThat(released.get("api.test", "/x").header("X-Version")).isEqualTo("v1");
            await().until(() -> Files.exists(state("rollouts"))
                    && Files.readString(state("rollouts")).contains("\"failed\":{\"v2@"));
        }
        List<Long> tried = failing.starts();

        try (Wakeline current = start(CURRENT)) {
            assertThat(current.admin().revision("v2").getString("state")).isEqualTo("failed");
            assertThat(current.get("api.test", "/x").header("X-Version")).isEqualTo("v1");
            assertThat(current.admin().status("problems")).isEmpty();
        }
        assertThat(failing.starts()).isEqualTo(tried);
    }

    /** Learning takes hours, so the release is given a history. It writes that anew after a call. */
    @Test
    void theHistoryStaysWholeEvenForAnAppThatIsAwayWhenItIsNextWritten() throws Exception {
        String given = JsonObject.of(
                        "version",
                        1,
                        "apps",
                        JsonObject.of(
                                "local/job", calledEvery(Duration.ofMinutes(15)),
                                "local/report", calledEvery(Duration.ofHours(2))))
                .encodePrettily();
        Files.createDirectories(state("history").getParent());
        Files.writeString(state("history"), given);
        String job = "job: {hosts: job.test, sleep-after: auto, command: " + command() + "}";
        String report = "report: {hosts: report.test, sleep-after: auto, command: sleep 600}";

        configure(job, report);
        String wake;
        try (Wakeline released = start(RELEASED)) {
            wake = nextWake(released, "report");
            callJob(released);
        }
        assertThat(Files.readString(state("history"))).isNotEqualTo(given);

        configure(job);
        try (Wakeline current = start(CURRENT)) {
            assertThat(plan(current, "job")).startsWith("called every 15 min");
            callJob(current);
        }

        configure(job, report);
        try (Wakeline current = start(CURRENT)) {
            assertThat(plan(current, "job")).startsWith("called every 15 min");
            assertThat(nextWake(current, "report")).isEqualTo(wake);
        }
    }

    @Test
    void theAccessLogGoesOnWithTheSameKeysAndIsReplayedWhole() throws Exception {
        configure("job: {hosts: job.test, command: " + command() + "}");
        for (Build build : List.of(RELEASED, CURRENT)) {
            try (Wakeline wakeline = start(build)) {
                callJob(wakeline);
            }
        }

        List<String> calls = Files.readAllLines(folder.resolve("access.log")).stream()
                .filter(line -> line.contains("job.test"))
                .toList();
        assertThat(calls).hasSize(2);
        assertThat(keys(calls.get(0))).contains("time", "userAgent").isSubsetOf(keys(calls.get(1)));
        String[] replay = {"simulate", "access.log", "--json", "--sleep-after=1h"};
        assertThat(new JsonShape("apps", "coldStarts").of(CURRENT.output(folder, replay)))
                .contains(".policies[].apps = 1", ".policies[].coldStarts = 1");
    }

    private static List<String> keys(String line) {
        return Pattern.compile("(\\w+)=")
                .matcher(line)
                .results()
                .map(key -> key.group(1))
                .toList();
    }

    /** The last call is off the full minute, so that no wake falls where the minute that status shows changes. */
    private static JsonObject calledEvery(Duration gap) {
        Instant last = Instant.now().truncatedTo(ChronoUnit.MINUTES).minusSeconds(35);
        return JsonObject.of(
                "lastRequest", last.toEpochMilli(), "start", 500, "gaps", Collections.nCopies(8, gap.toMillis()));
    }

    /** What status says that it has learned. */
    private static String plan(Wakeline wakeline, String app) {
        String reason = await().until(
                        () -> wakeline.admin().revision(app).getString("reason"),
                        told -> told.contains("called every"));
        return reason.substring(reason.indexOf("called every"));
    }

    private static String nextWake(Wakeline wakeline, String app) {
        return Pattern.compile("\\d\\d:\\d\\d")
                .matcher(plan(wakeline, app))
                .results()
                .findFirst()
                .orElseThrow()
                .group();
    }

    private static void callJob(Wakeline wakeline) {
        assertThat(wakeline.get("job.test", "/x").statusAndOutcome()).isEqualTo("200");
        await().alias("the scaler has seen the call")
                .until(() ->
                        wakeline.admin().revision("job").getString("reason").contains("idle for"));
    }

    private JsonArray command() {
        return new JsonArray(new ScriptedAppControl(folder).command("v1"));
    }

    private void configure(String... apps) throws IOException {
        Files.writeString(folder.resolve("wakeline.yaml"), "apps: {" + String.join(", ", apps) + "}");
    }

    private Wakeline start(Build build) throws IOException {
        return new Wakeline(
                build.wakeline(folder, "run", "--access-log", "access.log").onFreePorts());
    }

    private Path state(String document) {
        return folder.resolve(".wakeline/wakeline.yaml." + document + ".json");
    }
}
