package io.wakeline.scaler.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.state.MemoryStore;
import io.wakeline.time.ManualScheduler;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolloutShardsTest {
    private static final AppId APP = new AppId("shop", "api");
    private static final RolloutState STATE =
            new RolloutState(Set.of("v2@b", "v1@a"), Set.of("v1@a"), Map.of("v3@c", "t"));
    private static final String VERSION_1 = """
            {"version":1,"apps":{"shop/api":{"active":["v1@a","v2@b"],"good":["v1@a"],"failed":{"v3@c":"t"}}}}""";

    private final MemoryStore store = new MemoryStore();
    private final ManualScheduler scheduler = new ManualScheduler();

    @Test
    void version1IsWrittenAsItAlwaysWasAndAgainOnceDeleted() {
        RolloutStore rollouts = start();
        propose(rollouts);
        assertThat(store.text("rollouts")).isEqualTo(VERSION_1);

        store.delete("rollouts");
        scheduler.advance(Duration.ZERO);
        assertThat(rollouts.of(APP)).contains(STATE);
        propose(rollouts);
        assertThat(store.text("rollouts")).isEqualTo(VERSION_1);
    }

    @Test
    void aShardIsReadThoughAnEarlierOneIsGone() {
        store.put("rollouts-3", VERSION_1);

        assertThat(start().of(APP)).contains(STATE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rollouts   | {             | it is damaged. Delete
            rollouts   | {"version":1} | it is damaged. Delete
            rollouts   | {"version":2} | it has the format 2, and this release reads 1. Delete
            rollouts-2 | {}            | it is damaged (rollouts-2). Delete
            """)
    void anUnreadableShardIsReportedAndNeverOverwritten(String name, String text, String why) {
        store.put(name, text);
        RolloutStore rollouts = start();

        propose(rollouts);

        assertThat(rollouts.problem().orElseThrow()).contains(why);
        assertThat(store.written).isEmpty();
    }

    private RolloutStore start() {
        RolloutStore rollouts = new RolloutStore(store, true, scheduler);
        scheduler.advance(Duration.ZERO);
        return rollouts;
    }

    private void propose(RolloutStore rollouts) {
        rollouts.propose(Map.of(APP, STATE), app -> true);
        scheduler.advance(Duration.ofSeconds(1));
    }
}
