package io.wakeline.scaler;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.collect.Peer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PartitionDetectorTest {
    private static final long SECOND = 1_000_000_000;

    private final PartitionDetector partition = new PartitionDetector();

    @Test
    void aLeaderThatHearsNeitherOfTwoPeersStepsAsideOnceAMinute() {
        List<Integer> seconds = IntStream.range(0, 70)
                .filter(second -> stepsAside(second, "SKIPPED", "SKIPPED"))
                .boxed()
                .toList();

        assertThat(seconds).containsExactly(2, 62);
    }

    @Test
    void oneThatHearsAPeerOrHasOnlyOneStays() {
        assertThat(IntStream.range(0, 70))
                .noneMatch(second -> stepsAside(second, "SKIPPED", "HEALTHY") || stepsAside(second, "SKIPPED"));
    }

    private boolean stepsAside(int second, String... states) {
        List<InterceptorHealth> health = IntStream.range(0, states.length)
                .mapToObj(i -> new InterceptorHealth("p" + i, InterceptorHealth.State.valueOf(states[i])))
                .toList();
        List<Peer> others = health.stream()
                .map(one -> new Peer(one.name(), "", orders -> new CompletableFuture<>(), true, false))
                .toList();
        return partition.shouldStepAside(others, health, second * SECOND);
    }
}
