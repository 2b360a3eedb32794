package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** The names on the admin port, which users' dashboards and scripts depend on. */
@Execution(CONCURRENT)
class AdminIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void theAdminPortIsReadOnlyAndApartFromTraffic() throws Exception {
        assertThat(wakeline.admin().get("/healthz").status()).isEqualTo(200);
        assertThat(wakeline.admin().get("/readyz").status()).isEqualTo(200);
        assertThat(wakeline.admin().get("/nothing").status()).isEqualTo(404);
        assertThat(new Client(wakeline.admin().port())
                        .request("DELETE /api/v1/status", "127.0.0.1")
                        .finish()
                        .status())
                .isEqualTo(405);
        assertThat(wakeline.running().get("127.0.0.1", "/metrics").statusAndOutcome())
                .isEqualTo("404 no-route");
    }

    @Test
    void statusFollowsARevisionFromAsleepToAwake() throws Exception {
        App app = wakeline.app("watched");
        await().untilAsserted(() -> assertThat(app.status().getMap())
                .containsAllEntriesOf(
                        Map.of("namespace", "local", "app", "watched", "state", "asleep", "ready", 0, "desired", 0))
                .containsKey("weight"));

        app.script().block("work");
        Client client = app.send("GET /x", "X-Script: pass work");

        await().untilAsserted(() -> assertThat(app.status().getMap())
                .containsAllEntriesOf(Map.of("state", "awake", "held", 0, "inFlight", 1, "ready", 1, "desired", 1)));
        assertThat(app.status().getString("reason")).isNotBlank();
        assertThat(wakeline.admin().status("interceptors"))
                .singleElement()
                .satisfies(only -> assertThat(only.getMap())
                        .containsKey("name")
                        .containsEntry("state", "healthy")
                        .containsEntry("leader", true));
        app.script().unblock("work");
        assertThat(client.finish().statusAndOutcome()).isEqualTo("200");
    }

    @Test
    void metricsFollowARequestFromHeldToServed() throws Exception {
        App app = wakeline.app("measured");
        app.script().block("start");
        app.script().block("work");

        Client client = app.send("GET /x", "X-Script: pass work");
        awaitMeasured(
                Map.of("requests_held", 1, "requests_in_flight", 0, "instances_desired", 1, "instances_ready", 0));

        app.script().unblock("start");
        awaitMeasured(Map.of("requests_held", 0, "requests_in_flight", 1, "instances_ready", 1));

        app.script().unblock("work");
        client.finish();
        awaitMeasured(Map.of(
                "requests_in_flight",
                0,
                "request_seconds_count",
                1,
                "hold_seconds_count",
                1,
                "cold_start_seconds_count",
                1));
        assertThat(wakeline.admin()
                        .samples("wakeline_requests_total", "revision=measured", "outcome=served", "code=200"))
                .containsExactly(1.0);
        assertThat(wakeline.admin().samples("wakeline_interceptors", "state=healthy"))
                .containsExactly(1.0);
    }

    @Test
    void requestsTooShortToBeSeenInFlightAreAllCounted() throws Exception {
        App app = wakeline.app("brief");

        for (int i = 0; i < 50; i++) {
            app.get("/x", "X-Script: pause 1");
        }

        app.awaitOutcomes("served", 50);
    }

    @Test
    void noTagTakesItsValueFromARequest() throws Exception {
        App app = wakeline.app("wild", "hosts: *.wild.test");

        wakeline.running().get("visitor.wild.test", "/visitor");
        wakeline.running().get("visitor.test", "/visitor");

        app.awaitOutcomes("served", 1);
        assertThat(wakeline.admin().get("/metrics").body()).doesNotContain("visitor");
    }

    private static void awaitMeasured(Map<String, Integer> expected) {
        await().untilAsserted(() -> expected.forEach((metric, value) -> assertThat(wakeline.admin()
                        .samples("wakeline_" + metric, "namespace=local", "app=measured", "revision=measured"))
                .as(metric)
                .containsExactly(value.doubleValue())));
    }
}
