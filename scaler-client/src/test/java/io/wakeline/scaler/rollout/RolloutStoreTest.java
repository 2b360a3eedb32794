package io.wakeline.scaler.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.state.FileStore;
import io.wakeline.state.MemoryStore;
import io.wakeline.time.ManualScheduler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RolloutStoreTest {
    private static final AppId SHOP = new AppId("shop", "api");

    private final MemoryStore store = new MemoryStore();
    private final ManualScheduler scheduler = new ManualScheduler();
    private final RolloutStore leader = new RolloutStore(store, true, scheduler);
    private final RolloutStore follower = new RolloutStore(store, true, scheduler);
    private final Map<AppId, RolloutState> all = new HashMap<>();

    @Test
    void twentyThousandAppsAreStoredAndAStepRewritesOneDocument() {
        for (int i = 0; i < 20_000; i++) {
            add(new AppId("preview-" + i / 20, "storefront-" + i), "v1");
        }
        add(SHOP, "v1");
        settle();
        store.written.clear();

        add(SHOP, "v2");
        settle();

        assertThat(leader.problem()).isEmpty();
        assertThat(store.written).hasSize(1);
        assertThat(all.keySet().stream()
                        .filter(app -> follower.of(app).equals(Optional.of(all.get(app))))
                        .count())
                .isEqualTo(20_001);
    }

    @Test
    void aNamespaceThatOutgrowsItsQuotaStopsNoOthersRollout() {
        AppId early = new AppId("greedy", "z-early");
        add(early, "v1");
        add(SHOP, "v1");
        add(new AppId("shop", "web"), "v".repeat(200));
        settle();
        for (int i = 0; i < 2500; i++) {
            add(new AppId("greedy", "a" + i), "v".repeat(200));
        }

        add(SHOP, "v2");
        settle();

        assertThat(follower.of(SHOP)).contains(all.get(SHOP));
        assertThat(follower.of(early)).contains(all.get(early));
        assertThat(leader.problem().orElseThrow()).contains("the namespace greedy has used its 1000000 bytes");
        assertThat(store.text("rollouts")).contains("shop/api").doesNotContain("greedy");
    }

    @Test
    void aReloadTakesWhatAnotherProcessHasStoredSinceTheStart(@TempDir Path folder) throws IOException {
        add(SHOP, "v1");
        settle();
        Files.writeString(folder.resolve("state.rollouts.json"), store.text("rollouts"));
        FileStore files = new FileStore(Optional.of(folder.resolve("state.")));
        RolloutStore successor = new RolloutStore(files, false, scheduler);
        add(SHOP, "v2");
        settle();
        Files.writeString(folder.resolve("state.rollouts.json"), store.text("rollouts"));

        files.forget();
        successor.reload();
        scheduler.advance(Duration.ZERO);

        assertThat(successor.of(SHOP)).contains(all.get(SHOP));
    }

    private void add(AppId app, String revision) {
        Set<String> keys = Set.of(revision + "@5f0c6b1e-6a53-4d1b-9a57-0c1d2e3f4a5b");
        all.put(app, new RolloutState(keys, keys, Map.of()));
    }

    private void settle() {
        for (int round = 0; round < 4; round++) {
            scheduler.advance(Duration.ofSeconds(1));
            leader.propose(all, app -> true);
        }
        assertThat(leader.settled()).isTrue();
        assertThat(scheduler.thrown).isEmpty();
    }
}
