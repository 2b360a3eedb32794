package io.wakeline.platform.kubernetes.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PortQuotaTest {
    private final PortQuota shares = new PortQuota();

    @Test
    void eachGreedyNamespaceLeavesAsManyAsItTakes() {
        assertThat(Stream.of("a", "b", "c").map(this::takeAll)).containsExactly(6000, 3000, 1500);
        assertThat(shares.take("small", 3)).isTrue();
    }

    @Test
    void oneThatHasMoreThanItsShareKeepsThemAndGetsNoMore() {
        shares.count("old", 9000);

        assertThat(shares.take("old", 0)).isTrue();
        assertThat(shares.take("old", 1)).isFalse();
        assertThat(takeAll("new")).isEqualTo(1500);
    }

    private int takeAll(String namespace) {
        int taken = 0;
        while (shares.take(namespace, 1)) {
            taken++;
        }
        return taken;
    }
}
