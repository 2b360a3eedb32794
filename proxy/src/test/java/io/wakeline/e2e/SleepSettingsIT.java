package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** Ignored requests, awake hours, and the waiting page as it is on the wire. */
@Execution(CONCURRENT)
@Tag("slow")
class SleepSettingsIT {
    private static final String NAVIGATE = "Sec-Fetch-Mode: navigate";

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void anUptimeCheckerNeitherWakesAnAppNorDelaysItsSleep() throws Exception {
        App app = wakeline.app("polled", "ignore-paths: /healthz", "ignore-user-agents: UptimeRobot");

        assertThat(app.get("/healthz").statusAndOutcome()).isEqualTo("200 ignored");
        assertThat(app.get("/x", "User-Agent: Mozilla/5.0 (uptimerobot/2.0)").statusAndOutcome())
                .isEqualTo("200 ignored");
        assertThat(app.send("POST /healthz", "Content-Length: 0").finish().statusAndOutcome())
                .isEqualTo("503 ignored");
        assertThat(app.status().getMap()).containsEntry("state", "asleep").containsEntry("desired", 0);

        assertThat(app.awake().get("/healthz").statusAndOutcome()).isEqualTo("200");
        app.set("sleep-after: 1s");
        Set<String> answers = new HashSet<>();
        await().until(() -> {
            answers.add(app.get("/healthz").statusAndOutcome());
            return app.script().alive().isEmpty();
        });

        assertThat(answers).isSubsetOf("200", "200 ignored");
        assertThat(app.script().starts()).hasSize(1);
    }

    @Test
    void anIgnoredStreamDoesNotKeepAnAppAwake() throws Exception {
        App app = wakeline.app("reloading", "ignore-paths: /events").awake();
        app.script().block("end");
        Client stream = app.send("GET /events", "X-Script: chunk, pass end");
        try (stream) {
            await().until(() -> !app.script().received().isEmpty());
            app.set("sleep-after: 1s");

            app.awaitAsleep();
            app.awaitOutcomes("stream-cut", 1);
        }
    }

    @Test
    void awakeHoursWakeAnAppAndLetItSleepOnceTheyAreOver() throws Exception {
        LocalTime now = LocalTime.now(ZoneId.of("Asia/Tokyo")).truncatedTo(ChronoUnit.MINUTES);
        App app = wakeline.app(
                "office",
                "sleep-after: 1s",
                "awake-hours: " + now.minusHours(1) + "-" + now.plusHours(1) + " Asia/Tokyo");
        await().until(() -> app.status().getString("reason").startsWith("within awake-hours Mon-Sun"));

        app.set("awake-hours: " + now.plusHours(1) + "-" + now.minusHours(1) + " Asia/Tokyo");

        app.awaitAsleep();
        assertThat(app.script().starts()).hasSize(1);
    }

    @Test
    void onlyANavigationGetsTheWaitingPage() throws Exception {
        App app = wakeline.app("shop", "waiting-page: 50ms");
        app.script().block("start");
        List<Client> calls = List.of(
                app.send("GET /api", "Accept: application/json"),
                app.send("GET /fragment", "Accept: text/html", "Sec-Fetch-Mode: cors"),
                app.send("GET /fragment", "Accept: text/html", "X-Requested-With: XMLHttpRequest"),
                app.send("POST /form", "Accept: text/html", NAVIGATE, "Content-Length: 0"));
        app.awaitCounts(calls.size(), 0);

        for (String field : List.of(NAVIGATE, "Accept: text/html,*/*;q=0.8")) {
            Message page = app.get("/cart?item=<b>", field);
            assertThat(page.statusAndOutcome()).isEqualTo("503 waiting-page");
            assertThat(page.fields())
                    .contains("Cache-Control: no-store", "Retry-After: 1", "Content-Type: text/html; charset=utf-8");
            assertThat(page.body()).contains("waking up").doesNotContain("cart", "{elapsed}");
        }
        app.awaitCounts(calls.size(), 0);
        app.script().unblock("start");

        assertThat(calls.stream().map(call -> call.finish().statusAndOutcome())).containsOnly("200");
        assertThat(app.script().received()).hasSize(calls.size());
    }

    @Test
    void aNavigationKeepsItsPlaceInTheQueueOfABusyApp() throws Exception {
        App app = wakeline.app("busy", "waiting-page: 0s", "max-concurrency: 1").awake();
        app.script().block("work");
        Client first = app.send("GET /slow", "X-Script: pass work");
        app.awaitCounts(0, 1);
        Client browser = app.send("GET /page", NAVIGATE);
        app.awaitCounts(1, 1);
        app.script().unblock("work");

        assertThat(Stream.of(first, browser).map(client -> client.finish().statusAndOutcome()))
                .containsOnly("200");
    }

    @Test
    void theWakeGoesOnThroughItsNeedsAfterThePageIsSent() throws Exception {
        App db = wakeline.app("store");
        App web = wakeline.app("front", "needs: store", "waiting-page: 0s");
        db.script().block("start");

        assertThat(web.get("/", NAVIGATE).statusAndOutcome()).isEqualTo("503 waiting-page");
        await().until(() -> db.script().starts().size() == 1);
        db.script().unblock("start");

        await().untilAsserted(() -> assertThat(web.status().getMap())
                .containsEntry("state", "awake")
                .containsEntry("held", 0));
    }
}
