package io.wakeline.platform.kubernetes.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.state.MemoryStore;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredPortsTest {
    private final MemoryStore store = new MemoryStore();

    @Test
    void version1IsWrittenAndReadAsItAlwaysWas() {
        assertThat(take(Set.of(20_004))).containsExactly(20_005, 20_006);
        assertThat(store.text("ports")).isEqualTo("{\"version\":1,\"next\":20007}");
        assertThat(take(Set.of())).containsExactly(20_007, 20_008);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"version\":1}", "{\"version\":2,\"next\":20007}"})
    void anUnreadableDocumentIsNeverOverwritten(String text) {
        store.put("ports", text);

        assertThatThrownBy(() -> take(Set.of())).hasMessageContaining("is damaged or from a newer release");
        assertThat(store.text("ports")).isEqualTo(text);
    }

    private List<Integer> take(Set<Integer> taken) {
        return new PortAllocator(store).take(2, taken).toCompletableFuture().join();
    }
}
