package io.wakeline.platform.kubernetes.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.platform.Platform;
import io.wakeline.state.MemoryStore;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PortAllocatorTest {
    private final MemoryStore store = new MemoryStore();

    /** By a new allocator each time, as after a change of leader. */
    private CompletionStage<List<Integer>> take(int wanted, Integer... taken) {
        return new PortAllocator(store).take(wanted, Set.of(taken));
    }

    @Test
    void aFreedPortIsNotUsedAgainUntilAllOthersHaveBeen() {
        assertThat(take(2)).isCompletedWithValue(List.of(20_000, 20_001));
        assertThat(take(1)).isCompletedWithValue(List.of(20_002));
        assertThat(store.text("ports")).isEqualTo("{\"version\":1,\"next\":20003}");
    }

    @Test
    void theRangeWrapsAroundAndSkipsWhatIsInUse() {
        store.put("ports", "{\"version\":1,\"next\":31999}");

        assertThat(take(3, 20_000, 20_002)).isCompletedWithValue(List.of(31_999, 20_001, 20_003));
    }

    @Test
    void withNothingStoredItGoesOnAfterTheHighestInUse() {
        assertThat(take(1, 20_500, 20_003)).isCompletedWithValue(List.of(20_501));
    }

    @Test
    void aWriterThatComesSecondGetsNone() {
        MemoryStore stale = new MemoryStore() {
            @Override
            public CompletionStage<Platform.Write> write(String name, Optional<Document> replacing, String text) {
                put(name, text);
                return super.write(name, replacing, text);
            }
        };

        assertThat(new PortAllocator(stale).take(1, Set.of())).isCompletedWithValue(List.of());
    }

    @Test
    void aFullRangeIsAnError() {
        Integer[] all = IntStream.range(20_000, 32_000).boxed().toArray(Integer[]::new);

        assertThatThrownBy(take(1, all).toCompletableFuture()::join).hasRootCauseMessage("all 12000 ports are in use");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "{\"version\":1}", "{\"version\":2,\"next\":20000}"})
    void aDocumentThatCannotBeReadIsNotOverwritten(String text) {
        store.put("ports", text);

        assertThatThrownBy(take(1).toCompletableFuture()::join).hasMessageContaining("delete its ConfigMap");
        assertThat(store.text("ports")).isEqualTo(text);
    }
}
