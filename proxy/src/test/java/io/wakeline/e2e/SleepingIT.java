package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static io.wakeline.e2e.Waits.since;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When an app is idle, and what happens to a request that comes just as it is. */
@Execution(CONCURRENT)
@Tag("slow")
class SleepingIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            request  | pause 3000
            download | chunk, pause 1000, chunk, pause 1000, chunk, pause 1000, chunk
            quiet    | chunk, pause 3000, chunk
            """)
    void anExchangeThreeTimesSleepAfterCompletesAndOnlyThenIsTheAppIdle(String name, String script) throws Exception {
        App app = wakeline.app(name, "sleep-after: 1s");
        app.script().block("end");
        Client client = app.send("GET /long", "X-Script: " + script + ", pass end");
        await().until(() -> !app.script().received().isEmpty());
        await().during(ofSeconds(3)).until(() -> app.script().alive().size() == 1);

        long beforeItsEnd = System.nanoTime();
        app.script().unblock("end");

        assertThat(client.finish().statusAndOutcome()).isEqualTo("200");
        app.awaitAsleep();
        assertThat(since(beforeItsEnd)).isGreaterThanOrEqualTo(ofSeconds(1));
        assertThat(app.script().starts()).hasSize(1);
    }

    /** The decision comes at the scaler's first look after sleep-after, so the offsets span more than one look. */
    @ParameterizedTest
    @ValueSource(ints = {-50, 0, 50, 150, 300, 500, 1000})
    void aRequestAroundTheDecisionToSleepIsServedInAtMostOneColdStart(int offsetMillis) throws Exception {
        App app = wakeline.app("race" + offsetMillis, "sleep-after: 1s").awake();

        Message response = await().pollDelay(ofMillis(1000 + offsetMillis))
                .until(
                        () -> app.send("POST /race", "Content-Length: 2")
                                .send("hi")
                                .finish(),
                        any -> true);

        assertThat(response.statusAndOutcome()).isEqualTo("200");
        assertThat(app.script().begun()).containsExactly("POST /race HTTP/1.1");
        assertThat(app.script().starts()).hasSizeBetween(1, 2);
    }

    @Test
    void aRequestWhileTheInstanceIsStoppingIsServedByTheNext() throws Exception {
        String slowStop = "touch stopping; while [ -e stop.shut ]; do sleep 0.1; done";
        App app = wakeline.app(
                "stopping", "sleep-after: 1s", "stop-command: " + slowStop, "dir: stopping", "stop-timeout: 3s");
        app.script().block("stop");
        app.awake();
        await().until(() -> Files.exists(app.script().folder().resolve("stopping")));

        Client client = app.send("POST /late", "Content-Length: 2").send("hi");
        app.script().unblock("stop");

        assertThat(client.finish().statusAndOutcome()).isEqualTo("200");
        assertThat(app.script().starts()).hasSize(2);
    }

    @Test
    void anOpenConnectionWithNoRequestDoesNotKeepAnAppAwake() throws Exception {
        App app = wakeline.app("kept-alive", "sleep-after: 1s");
        try (Client client = app.send("GET /first")) {
            assertThat(client.response().statusAndOutcome()).isEqualTo("200");

            app.awaitAsleep();

            assertThat(client.request("GET /second", app.host()).response().statusAndOutcome())
                    .isEqualTo("200");
        }
        assertThat(app.script().starts()).hasSize(2);
    }
}
