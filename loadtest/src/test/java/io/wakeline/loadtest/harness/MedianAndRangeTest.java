package io.wakeline.loadtest.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MedianAndRangeTest {
    @Test
    void anOutlierWidensTheRangeAndLeavesTheMedian() {
        assertThat(MedianAndRange.of(List.of(900.0, 1.0, 2.0))).isEqualTo(new MedianAndRange(2, 1, 900));
    }

    @Test
    void anEvenCountHasItsMedianBetweenTheMiddleTwo() {
        assertThat(MedianAndRange.of(List.of(4.0, 1.0, 2.0, 9.0)).median()).isEqualTo(3);
    }
}
