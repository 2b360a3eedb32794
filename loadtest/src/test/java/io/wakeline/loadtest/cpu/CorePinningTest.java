package io.wakeline.loadtest.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class CorePinningTest {
    @Test
    void takesTwoOfTheCoresThatAreAllowed() {
        assertThat(CorePinning.among("0-1")).isEqualTo(new CorePinning(1, 0));
        assertThat(CorePinning.among("4,10-15")).isEqualTo(new CorePinning(10, 4));
    }

    @Test
    void oneCoreIsRefused() {
        assertThatThrownBy(() -> CorePinning.among("3")).hasMessageContaining("needs two cores");
    }
}
