package io.wakeline.slots;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.RevisionId;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotLenderTest {
    private static final RevisionId APP = RevisionId.of("test", "app", "app");

    private long now;
    private final SlotLender lender = new SlotLender(() -> now, new Scheduler() {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void after(Duration delay, Runnable task) {
            throw new AssertionError("A lender needs no timer");
        }
    });

    @Test
    void aLoanCountsUntilItsBorrowerAsksAgain() {
        assertThat(request("a", 1, wants(3, 0, "x", "y"))).isEqualTo(Map.of("x", 2, "y", 1));
        assertThat(request("b", 1, wants(3, 0, "x", "y"))).isEqualTo(Map.of("y", 1));

        request("a", 2, SlotDemand.using(2, Map.of("x", 1)));

        assertThat(request("b", 2, wants(9, 0, "x", "y"))).isEqualTo(Map.of("x", 1, "y", 2));
    }

    @Test
    void aRequestThatWasOvertakenChangesNothing() {
        request("a", 2, SlotDemand.using(2, Map.of("x", 2)));

        assertThat(request("a", 1, wants(1, 0, "x"))).isEmpty();
        assertThat(request("b", 1, wants(1, 0, "x"))).isEmpty();
    }

    @Test
    void roomIsLeftForOlderWaitersOnlyWhereTheyCanGoAndWhileTheyAsk() {
        request("a", 1, SlotDemand.using(2, Map.of("x", 2)));
        request("b", 1, wants(5, 1000, "x"));

        assertThat(request("a", 2, wants(9, 0, "x", "y"))).isEqualTo(Map.of("y", 2));
        now += LendCall.TIMEOUT.toNanos() + 1;
        assertThat(request("a", 3, wants(9, 0, "x", "y"))).isEqualTo(Map.of("x", 2, "y", 2));
    }

    /** Another release must come to the same lenders, so these may never change. */
    @Test
    void theChoiceOfALenderIsFixedAndOnlyTheShareOfOneThatLeavesMoves() {
        assertThat(lenders(true)).isEqualTo("acabcbbbabccbaabcbbccbaa");
        assertThat(lenders(false)).matches(lenders(true).replace("c", "[ab]"));
    }

    private String lenders(boolean thirdIsFit) {
        List<LenderCandidate> all = List.of(
                new LenderCandidate("a", "1", true, lender),
                new LenderCandidate("b", "1", true, lender),
                new LenderCandidate("c", "1", thirdIsFit, lender));
        return IntStream.range(0, 24)
                .mapToObj(i -> LenderCandidate.lenderOf(RevisionId.of("test", "app", "v" + i), all)
                        .name())
                .collect(Collectors.joining());
    }

    private static SlotDemand wants(int slots, long waited, String... instances) {
        return new SlotDemand(2, Map.of(), slots, waited, List.of(instances));
    }

    private Map<String, Integer> request(String borrower, long serial, SlotDemand demand) {
        return lender.lend(new SlotRequest(borrower, serial, Map.of(APP, demand)))
                .toCompletableFuture()
                .join()
                .of(APP);
    }
}
