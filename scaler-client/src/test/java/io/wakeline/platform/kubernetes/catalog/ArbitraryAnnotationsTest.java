package io.wakeline.platform.kubernetes.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.state.MemoryStore;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever one object's annotations say, another's wake and sleep take the same steps. The waker and the scaler know an
 * object only as its workload, so that must be what it would be in a cluster of its own, and come as soon.
 *
 * <p>The time limit only ends a parser that hangs. {@code -Dseeds=5000} tries more.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ArbitraryAnnotationsTest {
    private static final Map<String, String> OWN = Map.of("hosts", "victim.test", "sleep-after", "1s");
    private static final List<Integer> SIZES = List.of(2, 0, 1, 0);

    static LongStream fewSeeds() {
        return LongStream.range(0, 4);
    }

    static LongStream moreSeeds() {
        return LongStream.range(4, Long.getLong("seeds", 60));
    }

    @ParameterizedTest
    @MethodSource("fewSeeds")
    void anotherObjectIsNotDelayed(long seed) {
        RandomAnnotations random = new RandomAnnotations(seed);
        CatalogFixture alone = new CatalogFixture(new MemoryStore(), List.of());
        CatalogFixture shared = new CatalogFixture(new MemoryStore(), List.of());
        ScaleTarget victim = null;
        ScaleTarget other = null;
        for (int size : SIZES) {
            other = CatalogFixture.watched(seed % 2 == 0 ? "other/app" : "shop/app", 2, random.next());
            victim = CatalogFixture.deployment("shop/api", 1, size, OWN);
            alone.apply(victim).runTask();
            shared.apply(other).apply(victim);

            shared.runTask();
            shared.runTask();
            assertThat(shared.workload(victim)).isEqualTo(alone.workload(victim));

            assertThat(shared.reconcile().workload(victim))
                    .isEqualTo(alone.reconcile().workload(victim));
            assertThat(shared.workload(victim).traits().pinned()).isEmpty();
            assertThat(shared.claimStore.problems()).isEmpty();
            assertThat(shared.problems(other)).hasSizeLessThanOrEqualTo(20).allMatch(text -> text.length() < 1200);
        }
        assertThat(new JsonObject(shared.settle().store.text("register")).getInteger("version"))
                .as("the release can read it")
                .isOne();
        assertThat(new CatalogFixture(shared.store, List.of(other, victim)).workload(victim))
                .isEqualTo(alone.workload(victim));
    }

    @Tag("slow")
    @ParameterizedTest
    @MethodSource("moreSeeds")
    void norWithManyMoreSeeds(long seed) {
        anotherObjectIsNotDelayed(seed);
    }
}
