package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** WebSockets against the time limits, and every kind of request against a stop. */
@Execution(CONCURRENT)
@Tag("slow")
class LongLivedIT {
    @TempDir
    Path folder;

    @Test
    void aQuietWebSocketOutlivesTimeoutAndSleepAfterAndThenTheAppSleeps() throws Exception {
        // The wake has a limit of its own, so that a slow machine does not use up the timeout.
        try (Wakeline wakeline = start("timeout=1s", "hold-timeout=1m", "sleep-after=1s")) {
            assertThat(script().starts()).isEmpty();
            WebSocketClient webSocket = new WebSocketClient(wakeline);
            webSocket.assertEchoes("from a cold start");

            assertThat(webSocket.next(Duration.ofSeconds(5))).isNull();
            webSocket.assertEchoes("still there");
            assertThat(script().alive()).hasSize(1).isEqualTo(script().starts());

            webSocket.assertClosesCleanly();
            await().until(() -> script().alive().isEmpty());
            assertThat(wakeline.admin().samples("wakeline_requests_total", "code=101"))
                    .containsExactly(1.0);
        }
    }

    @Test
    void afterSigtermReadinessFailsListeningGoesOnBrieflyAndEveryRequestFinishes() throws Exception {
        try (Wakeline wakeline = start("max-concurrency=2")) {
            WebSocketClient upgraded = new WebSocketClient(wakeline);
            Client running = startRunning(wakeline);
            Client held = startHeld(wakeline);

            wakeline.process().destroy();
            await().pollInterval(Duration.ofMillis(5))
                    .until(() -> wakeline.admin().get("/readyz").status() == 503);
            Client late = wakeline.connect().request("GET /late", "any.test");
            await().until(() -> !wakeline.listens());

            upgraded.assertEchoes("while draining");
            script().unblock("work");
            for (Client client : List.of(running, held, late)) {
                Message answer = client.finish();
                assertThat(answer.statusAndOutcome()).isEqualTo("200");
                assertThat(answer.header("Connection")).isEqualTo("close");
            }
            upgraded.assertEchoes("the last one left");
            upgraded.assertClosesCleanly();
            assertThat(wakeline.awaitExit()).isZero();
            assertThat(wakeline.log()).doesNotContain("drain timeout");
            assertThat(script().alive()).isEmpty();
        }
    }

    @Test
    void aSecondSignalStopsAtOnceAndNothingLooksComplete() throws Exception {
        try (Wakeline wakeline = start("max-concurrency=2")) {
            WebSocketClient upgraded = new WebSocketClient(wakeline);
            Client running = startRunning(wakeline);
            Client held = startHeld(wakeline);
            wakeline.process().destroy();
            await().until(() -> wakeline.admin().get("/readyz").status() == 503);

            assertThat(wakeline.terminate()).isEqualTo(1);

            assertThat(upgraded.next(Waits.LIMIT)).isEqualTo("broken");
            for (Client client : List.of(running, held)) {
                // Stopping kills the app, and that may be seen in the last moment.
                String expected;
                try {
                    expected = client.finish().statusAndOutcome();
                } catch (UncheckedIOException cut) {
                    expected = "cut";
                }
                assertThat(expected).matches("cut|50[23] .*");
            }
            await().until(() -> script().alive().isEmpty());
        }
    }

    private Client startRunning(Wakeline wakeline) throws IOException {
        script().block("work");
        Client running = wakeline.connect().request("GET /running", "any.test", "X-Script: pass work");
        await().until(() -> !script().received().isEmpty());
        return running;
    }

    private static Client startHeld(Wakeline wakeline) {
        Client held = wakeline.connect().request("GET /held", "any.test", "X-Script: pass work");
        await().until(() -> wakeline.admin().status("revisions").get(0).getInteger("held") == 1);
        return held;
    }

    private ScriptedAppControl script() {
        return new ScriptedAppControl(folder);
    }

    private Wakeline start(String... settings) throws IOException {
        Invocation run = Invocation.wakeline(folder, "run").onFreePorts();
        for (String setting : settings) {
            run.with(List.of("--set", setting));
        }
        return new Wakeline(run.with(List.of("--")).with(script().command("v1")));
    }
}
