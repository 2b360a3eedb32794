package io.wakeline.scaler.autosleep;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.state.MemoryStore;
import io.wakeline.time.ManualScheduler;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class TrafficHistoryStoreTest {
    @Test
    void aNamespaceWithManyBusyAppsCrowdsOutNoOthersHistory() {
        MemoryStore store = new MemoryStore();
        ManualScheduler time = new ManualScheduler();
        TrafficHistoryStore histories = new TrafficHistoryStore(store, Duration.ofMinutes(1), time, time);
        TrafficHistory history = new TrafficHistory(Collections.nCopies(30, 1_800_000L), 500);
        histories.put(
                new AppId("shop", "api"),
                new TrafficHistoryStore.Entry(history, time.wall().minusSeconds(60)));
        for (int i = 0; i < 2500; i++) {
            histories.put(
                    new AppId("greedy", "x".repeat(200) + i), new TrafficHistoryStore.Entry(history, time.wall()));
        }

        time.advance(Duration.ofMinutes(1));

        assertThat(store.text("history").length()).isBetween(990_000, 1_000_100);
        assertThat(store.text("history").contains("shop/api")).isTrue();
    }
}
