package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A sleeping environment's first page, beside the same chart scaled up by hand. docs/performance.md has the method. */
class EnvironmentWakeBenchmark {
    private static final int ROUNDS = Integer.getInteger("rounds", 9);

    @RegisterExtension
    static final Installation wakeline = new Installation()
            .withNamespaces(2)
            .set("javaOpts", "")
            .set("environments.enabled", true)
            .set("defaults.window", "1s")
            .set("defaults.sleep-after", "2s");

    @Test
    void theFirstPageTakesAtMostASecondLongerThanByHand() throws IOException {
        Environment labelled = new Environment(wakeline, wakeline.namespaces().get(0));
        Environment plain = new Environment(wakeline, wakeline.namespaces().get(1));
        Shop woken = new Shop(labelled.namespace());
        Shop byHand = new Shop(plain.namespace());
        List<Long> wokenMillis = new ArrayList<>();
        List<Long> byHandMillis = new ArrayList<>();
        try (Traefik traefik = new Traefik(woken.namespace(), byHand.namespace())) {
            for (Shop shop : List.of(woken, byHand)) {
                shop.helmUpgrade("").orFail();
                shop.awaitPage(traefik);
            }
            labelled.label();
            for (int round = 0; round < ROUNDS; round++) {
                scale(byHand, false);
                plain.awaitAsleep();
                labelled.awaitAsleep();
                wokenMillis.add(
                        millisOf(() -> assertThat(woken.visit(traefik).body()).isEqualTo(Shop.PAGE)));

                labelled.awaitAsleep();
                byHandMillis.add(millisOf(() -> {
                    scale(byHand, true);
                    byHand.awaitPage(traefik);
                }));
            }
        }
        System.out.printf("Woken by a request: median %d ms of %s%n", median(wokenMillis), wokenMillis);
        System.out.printf("Scaled up by hand: median %d ms of %s%n", median(byHandMillis), byHandMillis);
        assertThat(median(wokenMillis) - median(byHandMillis)).isLessThanOrEqualTo(1000);
    }

    /** All at once, and without the time that kubectl takes to start. */
    private static void scale(Shop shop, boolean up) {
        Shop.SIZES.entrySet().parallelStream().forEach(member -> {
            String patch = JsonObject.of("spec", JsonObject.of("replicas", up ? member.getValue() : 0))
                    .encode();
            var all = member.getKey().equals("postgres")
                    ? Cluster.API.apps().statefulSets()
                    : Cluster.API.apps().deployments();
            all.inNamespace(shop.namespace())
                    .withName(member.getKey())
                    .patch(PatchContext.of(PatchType.JSON_MERGE), patch);
        });
    }

    private static long millisOf(Runnable work) {
        long began = System.nanoTime();
        work.run();
        return Duration.ofNanos(System.nanoTime() - began).toMillis();
    }

    private static long median(List<Long> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
