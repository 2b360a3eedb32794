package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.since;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

/** The real clock ends a request in each phase, by its own app's limit. {@code DeadlinesTest} has the exact times. */
@Execution(CONCURRENT)
class TimeoutsIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void heldRequestsTimeOutByTheirOwnAppsLimits() throws Exception {
        App brief = wakeline.app("held-brief", "timeout: 1s", "command: sleep 600");
        App patient = wakeline.app("held-patient", "timeout: 5m", "command: sleep 600");

        assertOnlyTheBriefTimesOut(brief, patient, "504 hold-timeout");
    }

    @Test
    void forwardedRequestsTimeOutByTheirOwnAppsLimits() throws Exception {
        App brief = wakeline.app("sent-brief", "timeout: 1s", "hold-timeout: 5m");
        App patient = wakeline.app("sent-patient", "timeout: 5m").awake();

        assertOnlyTheBriefTimesOut(brief, patient, "504 timeout");
    }

    @Test
    void aSilentResponseIsCutAtIdleTimeout() throws Exception {
        App app = wakeline.app("silent", "idle-timeout: 1s").awake();
        long sent = System.nanoTime();

        try (Client client = app.send("GET /x", "X-Script: chunk, pause 600000")) {
            Message head = client.head();
            assertThat(head.statusAndOutcome()).isEqualTo("200");
            client.assertCut(head);
        }

        assertThat(since(sent)).isGreaterThanOrEqualTo(ofSeconds(1));
        app.awaitOutcomes("stream-cut", 1);
    }

    private static void assertOnlyTheBriefTimesOut(App brief, App patient, String expected) {
        long sent = System.nanoTime();
        try (Client first = patient.send("GET /slow", "X-Script: pause 600000")) {
            assertThat(brief.get("/slow", "X-Script: pause 600000").statusAndOutcome())
                    .isEqualTo(expected);

            assertThat(since(sent)).isGreaterThanOrEqualTo(ofSeconds(1));
            brief.awaitCounts(0, 0);
            assertThat(first.hasAnswer())
                    .as("the patient app's request has ended too")
                    .isFalse();
        }
    }
}
