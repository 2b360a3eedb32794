package io.wakeline.scaler.autosleep;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.state.MemoryStore;
import io.wakeline.time.ManualScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrafficHistoryStoreTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {                       | true
            {"version":1,"apps":[]} | true
            {"version":2}           | false
            """)
    void damagedHistoryIsReplacedAndNewerHistoryIsLeft(String text, boolean replaced) {
        MemoryStore store = new MemoryStore();
        ManualScheduler time = new ManualScheduler();
        TrafficHistoryStore histories = new TrafficHistoryStore(store, Duration.ofMinutes(1), time, time);
        AppId app = new AppId("shop", "api");
        Instant last = time.wall();
        store.put("history", text);

        assertThat(histories.of(app)).isEmpty();
        histories.put(app, new TrafficHistoryStore.Entry(new TrafficHistory(List.of(7L, 5L), 500), last));
        time.advance(Duration.ofMinutes(1));

        String version1 = """
                {"version":1,"apps":{"shop/api":{"lastRequest":%d,"start":500,"gaps":[7,5]}}}""";
        assertThat(store.text("history")).isEqualTo(replaced ? version1.formatted(last.toEpochMilli()) : text);
    }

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
