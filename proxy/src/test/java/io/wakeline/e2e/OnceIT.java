package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** Commands that run to their end before the apps that need them. */
@Execution(CONCURRENT)
@Tag("slow")
class OnceIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    private static App migration(String name, String... settings) throws IOException {
        return wakeline.app(
                name,
                script -> SharedWakeline.parse(
                                "hosts: none",
                                "once: true",
                                "dir: " + script.folder(),
                                "command: echo began >> runs; while [ -e end.shut ]; do sleep 0.05; done; [ ! -e success.shut ] && echo ended >> runs")
                        .mergeIn(SharedWakeline.parse(settings)));
    }

    private static List<String> runs(App app) throws IOException {
        Path file = app.script().folder().resolve("runs");
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    @Test
    void itRunsBetweenItsNeedsAndItsDependantOnEachWakeAndNotOnAResume() throws Exception {
        App db = wakeline.app("db", "hosts: none", "sleep-after: 1s");
        App migrate = migration("migrate", "needs: db");
        App web = wakeline.app("web", "needs: migrate", "pause-after: 1s");
        migrate.script().block("end");

        Client first = web.send("GET /x");
        await().until(() -> runs(migrate).equals(List.of("began")));
        assertThat(db.status().getString("state")).isEqualTo("awake");
        await().until(() -> web.status().getString("reason").startsWith("waiting for migrate"));
        assertThat(web.script().starts()).isEmpty();
        migrate.script().unblock("end");
        assertThat(first.finish().statusAndOutcome()).isEqualTo("200");

        migrate.awaitAsleep();
        await().until(() -> db.status().getString("reason").equals("needed by web, which is paused"));
        web.awake();
        assertThat(runs(migrate)).containsExactly("began", "ended");

        assertThat(wakeline.command("sleep", "web").run().exit()).isZero();
        web.awake();
        assertThat(runs(migrate)).containsExactly("began", "ended", "began", "ended");
    }

    @Test
    void whatItNeedsStaysUpUntilItsDependantHasStopped() throws Exception {
        App db = wakeline.app("store", "hosts: none", "sleep-after: 1s");
        migration("schema", "needs: store");
        App web = wakeline.app(
                "slow-stop",
                script -> SharedWakeline.parse(
                        "needs: schema",
                        "sleep-after: 1s",
                        "dir: " + script.folder(),
                        "command: trap 'while [ -e stop.shut ]; do sleep 0.05; done; exit' TERM; "
                                + String.join(" ", script.command("v1")) + " & wait"));
        web.script().block("stop");
        web.awake();
        await().until(() -> web.status().getString("state").equals("draining"));
        await().during(Duration.ofSeconds(2))
                .until(() -> db.status().getString("reason").equals("needed by slow-stop"));
        web.script().unblock("stop");
        db.awaitAsleep();
    }

    @Test
    void itRunsAgainForASecondAppWhileTheFirstIsAwake() throws Exception {
        App migrate = migration("shared");
        wakeline.app("one", "needs: shared").awake();
        migrate.awaitAsleep();
        assertThat(wakeline.command("wake", "shared", "--for", "1h").run().err())
                .contains("cannot be kept awake");
        wakeline.app("two", "needs: shared").awake();
        assertThat(runs(migrate)).hasSize(4);
    }

    @Test
    void aRunGoesOnToItsEndWhenTheRequestHasLeft() throws Exception {
        App migrate = migration("patient", "sleep-after: 1s");
        App web = wakeline.app("left", "needs: patient", "timeout: 2s");
        migrate.script().block("end");
        assertThat(web.get("/x").statusAndOutcome()).isEqualTo("504 hold-timeout");
        web.awaitAsleep();
        assertThat(migrate.status().getString("reason")).isEqualTo("running to its end");

        migrate.script().unblock("end");
        migrate.awaitAsleep();
        assertThat(runs(migrate)).containsExactly("began", "ended");
    }

    @Test
    void aFailingRunKeepsItsDependantFromStartingAndSaysWhy() throws Exception {
        App migrate = migration("broken");
        App web = wakeline.app("blocked", "needs: broken");
        migrate.script().block("success");

        assertThat(web.get("/x").statusAndOutcome()).isEqualTo("503 revision-failing");
        await().until(() -> migrate.status().getString("reason").startsWith("failed: crashed"));
        assertThat(migrate.status().getInteger("desired")).isZero();
        assertThat(web.status().getString("reason")).contains("needs broken, which ", "exited with code 1");
        assertThat(web.script().starts()).isEmpty();

        migrate.script().unblock("success");
        assertThat(wakeline.command("wake", "blocked").run().exit()).isZero();
    }

    @Test
    void anEditDoesNotCutARunShort() throws Exception {
        App migrate = migration("edited", "stop-timeout: 1s");
        App web = wakeline.app("waits", "needs: edited");
        migrate.script().block("end");
        Client request = web.send("GET /x");
        await().until(() -> runs(migrate).equals(List.of("began")));
        migrate.set("command: echo second >> runs");
        await().during(Duration.ofSeconds(3)).until(() -> runs(migrate).equals(List.of("began")));
        migrate.script().unblock("end");

        assertThat(request.finish().statusAndOutcome()).isEqualTo("200");
        assertThat(runs(migrate)).containsExactly("began", "ended", "second");
    }
}
