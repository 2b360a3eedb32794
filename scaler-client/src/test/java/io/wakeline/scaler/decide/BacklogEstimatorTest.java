package io.wakeline.scaler.decide;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacklogEstimatorTest {
    /** 100 requests a second of 50 ms each, for a minute. */
    private static final BacklogEstimator QUICK = after(60, BacklogEstimator.UNKNOWN, 5, 100);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            arrivals, and the backlog within a start | 2000 | 0   | 100 | 20  | 0  | 10
            a quick start counts as a second         | 100  | 0   | 0   | 0.1 | 0  | 5
            with nothing held, all in flight counts  | 0    | 500 | 100 | 20  | 70 | 500
            a draining backlog asks for no more      | 1000 | 280 | 100 | 20  | 70 | 70
            never more than there were               | 1    | 0   | 500 | 20  | 0  | 1
            """)
    void aKnownServiceTimeDiscountsWaitingRequests(
            String story, double held, double inFlight, double arrivals, double start, double capacity, double demand) {
        assertThat(QUICK.demand(held, inFlight, arrivals, start, capacity)).isCloseTo(demand, within(1e-6));
    }

    @Test
    void untilARequestHasEndedTheWholeBacklogCounts() {
        assertThat(BacklogEstimator.UNKNOWN.demand(2000, 0, 100, 20, 0)).isEqualTo(2000);
        assertThat(after(5, BacklogEstimator.UNKNOWN, 3, 0).demand(2000, 3, 100, 20, 70))
                .isEqualTo(2003);
    }

    @Test
    void whatWasLearnedOutlastsASleep() {
        assertThat(QUICK.learn(0, 0, 86_400)).isEqualTo(QUICK);
    }

    @Test
    void aNewServiceTimeTakesOver() {
        assertThat(after(300, QUICK, 50, 100).demand(2000, 0, 100, 20, 0)).isCloseTo(100, within(0.1));
    }

    @Test
    void slowRequestsThatFillEverySlotAreNoticedInSeconds() {
        BacklogEstimator stalled = after(3, QUICK, 1, 0);

        assertThat(stalled.demand(9, 1, 0, 5, 1)).isCloseTo(5.4, within(1e-6));
        assertThat(stalled.learn(1, 20, 1).demand(9, 1, 0, 5, 1)).isEqualTo(1);
    }

    private static BacklogEstimator after(int seconds, BacklogEstimator start, double inFlight, double completionRate) {
        BacklogEstimator backlog = start;
        for (int i = 0; i < seconds; i++) {
            backlog = backlog.learn(inFlight, completionRate, 1);
        }
        return backlog;
    }
}
