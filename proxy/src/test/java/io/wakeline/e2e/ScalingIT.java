package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes follow the load, and no request pays for it. */
@Execution(CONCURRENT)
@Tag("slow")
class ScalingIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline("--set", "window=1s", "--set", "sleep-after=1s");

    @Test
    void processesGoFromNoneToSeveralAndBack() throws Exception {
        App app = wakeline.app("tide", "max-scale: 3", "max-concurrency: 1");
        app.script().block("end");
        assertThat(app.script().starts()).isEmpty();

        List<Client> clients = app.sendMany(5, "GET /long", "X-Script: pass end");

        app.awaitCounts(2, 3);
        await().untilAsserted(() -> assertThat(app.status().getString("reason")).endsWith("max-scale limits it to 3"));
        assertThat(app.script().alive()).hasSize(3);

        app.script().unblock("end");

        assertThat(clients.stream().map(client -> client.finish().statusAndOutcome()))
                .containsOnly("200");
        app.awaitAsleep();
        assertThat(app.script().starts()).hasSize(3);
    }

    /** Both ways round, so that no fixed order of removal can pass. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aScaleInSparesTheInstanceWithALongRequest(int longer) throws Exception {
        App app = pair("spare" + longer);
        List<Client> clients = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            app.script().block("gate" + i);
            clients.add(app.send("POST /gate" + i, "Content-Length: 0"));
            await().until(() -> app.script().begun().size() == clients.size());
        }
        assertThat(app.script().begun()).doesNotHaveDuplicates();
        long spared = app.script().starts().get(longer);
        int its = app.script().begun().indexOf(String.valueOf(spared));
        app.script().unblock("gate" + (1 - its));
        assertThat(clients.get(1 - its).finish().statusAndOutcome()).isEqualTo("200");

        app.set("min-scale: 1");

        await().until(() -> app.script().alive().size() < 2);
        assertThat(app.script().alive()).containsExactly(spared);
        app.script().unblock("gate" + its);
        assertThat(clients.get(its).finish().statusAndOutcome()).isEqualTo("200");
    }

    @Test
    void aRevisionThatNeverStartsFailsAtItsDeadlineUntilItsCommandChanges() throws Exception {
        App app = wakeline.app("stuck", "progress-deadline: 2s", "command: exec sleep 600");
        long began = System.nanoTime();

        assertThat(app.get("/").statusAndOutcome()).isEqualTo("503 revision-failing");

        assertThat(Waits.since(began)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(app.status().getMap()).containsEntry("state", "failed").containsEntry("desired", 0);
        assertThat(app.status().getString("reason")).contains("progress-deadline of 2s");
        await().until(() -> wakeline.running().log().contains("[stuck] stopped"));

        app.set("progress-deadline: 10m");
        app.deploy("v2");

        assertThat(app.get("/again").statusAndOutcome()).isEqualTo("200");
    }

    @Test
    void anInstanceThatStopsListeningFailsNoPostAndIsReplaced() throws Exception {
        App app = pair("deaf");
        ContinuousPosts traffic = new ContinuousPosts(app);
        try (traffic) {
            app.script().starts().forEach(pid -> traffic.awaitMoreFrom(pid.toString()));
            // The kernel resets connections that a closing listener has not accepted, and no proxy can retry those.
            app.script().block("work");
            await().until(() -> app.script().begun().size() == 3);
            long deaf = Long.parseLong(app.get("/leave").header("X-Version"));
            app.script().unblock("work");

            await().until(() -> app.script().starts().size() == 3 && !Jvm.isRunning(deaf));
            traffic.awaitMoreFrom(app.script().starts().get(2).toString());
        }

        assertThat(traffic.results()).hasSize(3).allMatch(result -> result.startsWith("200 from "));
        assertThat(wakeline.running().log()).contains("[deaf] stopped listening on port");
    }

    private static App pair(String name) throws IOException {
        App app = wakeline.app(
                name, script -> JsonObject.of("command", LeavingApp.command(script), "min-scale", 2, "max-scale", 2));
        awaitReady(app, 2);
        return app;
    }

    private static void awaitReady(App app, int instances) {
        await().untilAsserted(() -> assertThat(app.status().getMap()).containsEntry("ready", instances));
    }
}
