package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(CONCURRENT)
@Tag("slow")
class AutoSleepIT {
    @TempDir
    Path folder;

    private Wakeline start(String version) throws IOException {
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {job: {hosts: job.test, sleep-after: auto, command: "
                        + new JsonArray(new ScriptedAppControl(folder).command(version)) + "}}");
        return new Wakeline(
                Invocation.wakeline(folder, "run", "--access-log", "access.log").onFreePorts());
    }

    private Path history(String text) throws IOException {
        return Files.writeString(
                Files.createDirectories(folder.resolve(".wakeline")).resolve("wakeline.yaml.history.json"), text);
    }

    private static String reason(Wakeline wakeline) {
        return wakeline.admin().revision("job").getString("reason");
    }

    /** The test calls only once the app is awake again, since a slow machine would miss a time of its own choosing. */
    @Test
    void anAppWithABeatSleepsAfterACallAndIsWokenForTheNextByItsNextRevisionToo() throws Exception {
        Path history = history(
                "{\"version\":1,\"apps\":{\"local/job\":{\"lastRequest\":" + (System.currentTimeMillis() - 3_600_000)
                        + ",\"start\":500,\"gaps\":[40000,40000,40000,40000,40000,40000,40000]}}}");
        try (Wakeline first = start("v1")) {
            assertThat(first.get("job.test", "/x").statusAndOutcome()).isEqualTo("200");
            await().until(() -> reason(first).contains("called every"));
            await().until(() -> first.admin().revision("job").getString("state").equals("asleep"));
            assertThat(reason(first)).contains("waking at");

            await().until(() -> reason(first).matches("called every .*; awake for the next call until .*"));
            assertThat(first.get("job.test", "/x").header("Server-Timing")).isNull();
            await().until(() -> reason(first).contains("idle for"));
        }
        assertThat(new JsonObject(Files.readString(history))
                        .getJsonObject("apps")
                        .getJsonObject("local/job")
                        .getJsonArray("gaps"))
                .hasSize(8);

        try (Wakeline second = start("v2")) {
            assertThat(reason(second)).contains("called every");
        }
        JsonObject replayed = new JsonObject(Invocation.wakeline(
                        folder, "simulate", "access.log", "--sleep-after", "1s", "--json", "--svg", "chart.svg")
                .run()
                .out());
        assertThat(replayed.getJsonArray("policies").getJsonObject(0).getMap())
                .containsEntry("sleepAfter", "1s")
                .containsEntry("apps", 1)
                .containsEntry("coldStarts", 2);
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(folder.resolve("chart.svg").toFile())
                        .getElementsByTagName("circle")
                        .getLength())
                .isOne();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    {"version":1,"apps":{"local/job":{"lastRequest":1,"start":5,"gaps":[-1]}}} | is damaged
    {"version":2}                                                              | newer release
    """)
    void historyThatCannotBeReadMeansStartingAfresh(String stored, String warning) throws Exception {
        history(stored);
        try (Wakeline wakeline = start("v1")) {
            assertThat(wakeline.get("job.test", "/x").statusAndOutcome()).isEqualTo("200");

            await().until(() -> reason(wakeline).endsWith("sleeps after 5m; too few calls to learn from"));
            assertThat(wakeline.log()).containsOnlyOnce(warning);
        }
    }
}
