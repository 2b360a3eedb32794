package io.wakeline.platform.kubernetes.catalog;

import static io.wakeline.platform.kubernetes.catalog.CatalogFixture.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.NamespacedHost;
import io.wakeline.app.RouteClaim;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.state.MemoryStore;
import io.wakeline.state.ShardedDocument;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ClaimStoreTest {
    private final MemoryStore store = new MemoryStore();
    private final ScaleTarget shop = deployment("shop/api", 1, 3, Map.of("hosts", "shop.test"));

    @Test
    void aDocumentThatTheReleaseWroteAndCannotReadIsHealed() {
        String path = "/" + "x".repeat(51_000);
        ScaleTarget bad = deployment("other/bad", 2, 1, Map.of("hosts", "bad.test", "paths", path));
        store.put("register", """
                {"version":1,"firstSeen":{"Deployment/other/bad":["%s",1],"Deployment/shop/api":["%s",7]},\
                "claims":{"other bad.test":3,"other/bad bad.test%s":4,"shop shop.test":1,"shop/api shop.test/":2}}\
                """.formatted(bad.uid(), shop.uid(), path));

        CatalogFixture leader = new CatalogFixture(store, List.of(shop, bad)).settle();

        assertThat(leader.claimStore.problems()).isEmpty();
        assertThat(leader.workload(shop).traits().pinned()).isEmpty();
        assertThat(leader.workload(shop).traits().firstSize()).isEqualTo(7);
        assertThat(leader.problems(bad)).singleElement().asString().contains("wakeline.io/paths", "limit of");
        assertThat(new JsonObject(store.text("register"))
                        .getJsonObject("claims")
                        .fieldNames())
                .as("as the release's own reader sees it")
                .containsExactly("other bad.test", "shop shop.test", "shop/api shop.test/");
    }

    @Test
    void claimsOfDeletedAppsDoNotPileUpBesideABrokenOne() {
        ScaleTarget broken = deployment("shop/api", 1, 3, Map.of("hosts", "shop test"));
        new CatalogFixture(store, List.of(shop)).settle();
        CatalogFixture leader = new CatalogFixture(store, List.of(broken)).settle();
        String before = store.text("register");

        for (int i = 0; i < 5; i++) {
            ScaleTarget preview = deployment("shop/pr-" + i, 10 + i, 1, Map.of("hosts", i + ".test"));
            leader.apply(preview).settle().delete(preview).settle();
        }

        assertThat(store.text("register")).isEqualTo(before).contains("shop shop.test");
    }

    @Test
    void aTypoInTheAppsNameKeepsItsHosts() {
        new CatalogFixture(store, List.of(deployment("shop/api", 1, 3, Map.of("hosts", "shop.test", "app", "web"))))
                .settle();

        new CatalogFixture(store, List.of(deployment("shop/api", 1, 3, Map.of("hosts", "shop.test", "app", "we b"))))
                .settle();

        assertThat(store.text("register")).contains("\"shop shop.test\":1", "\"shop/web shop.test/\":2");
    }

    @Test
    void aNamespaceThatFillsItsQuotaTakesNoOthersRoom() {
        List<ScaleTarget> greedy = large("greedy", 40);
        CatalogFixture leader = new CatalogFixture(store, greedy).settle();

        leader.apply(shop).settle();

        assertThat(leader.claimStore.problems()).isEmpty();
        assertThat(leader.workload(shop).traits().pinned()).isEmpty();
        assertThat(leader.problems(shop)).isEmpty();
        assertThat(leader.problems(greedy.get(0))).isEmpty();
        assertThat(leader.problems(greedy.get(39)))
                .singleElement()
                .asString()
                .contains("has used its 1000000 bytes of stored state");
        assertThat(store.text("register").length())
                .isBetween(ShardedDocument.QUOTA - 6000, ShardedDocument.QUOTA + 100);
    }

    @Test
    void aNamespaceThatOutgrowsItsDocumentArrivesInAnotherBeforeItLeaves() {
        List<ScaleTarget> all = new ArrayList<>(large("a", 14));
        all.add(shop);
        CatalogFixture leader = new CatalogFixture(store, all).settle();
        RouteClaim claim = leader.workload(shop).traits().claims().get(0);
        store.refuses = "register-2"::equals;

        large("shop", 22).forEach(leader::apply);
        leader.settle();
        assertThat(leader.claimStore.problems()).containsOnlyKeys("register-2");
        assertThat(store.text("register")).contains("shop/api");

        store.refuses = "register"::equals;
        leader.settle();
        assertThat(List.of(store.text("register"), store.text("register-2")))
                .allMatch(text -> text.contains("shop/api"));
        all.addAll(large("shop", 22));
        CatalogFixture next = new CatalogFixture(store, all);
        next.runTasks();
        assertThat(next.published.values())
                .as("of two copies the later counts")
                .allMatch(workload -> workload.traits().pinned().isEmpty());

        store.refuses = name -> false;
        leader.settle();
        assertThat(leader.claimStore.problems()).isEmpty();
        assertThat(store.text("register")).doesNotContain("shop");
        assertThat(leader.workload(shop).traits().claims()).containsExactly(claim);
    }

    @Test
    void aDamagedDocumentHoldsUpOnlyWhatMayBeInItUntilItIsDeleted() {
        List<ScaleTarget> all = new ArrayList<>(large("a", 17));
        CatalogFixture leader =
                new CatalogFixture(store, all).settle().apply(shop).settle();
        store.put("register-2", "{");
        ScaleTarget newcomer = deployment("a/new", 900, 1, Map.of("hosts", "new.test"));
        ScaleTarget asleep = deployment("shop/api", 1, 0, Map.of("hosts", "shop.test"));

        leader.apply(newcomer).apply(asleep).settle();
        assertThat(leader.claimStore.problems().get("register-2")).contains("it is damaged");
        assertThat(store.text("register-2")).isEqualTo("{");
        assertThat(leader.workload(shop).traits().pinned()).isPresent();
        assertThat(leader.workload(newcomer).traits().pinned()).isEmpty();

        store.delete("register-2");
        leader.settle();
        assertThat(leader.claimStore.problems()).isEmpty();
        assertThat(leader.workload(shop).traits().pinned()).isEmpty();
    }

    @Test
    void aZeroThatADamagedDocumentKnewOfIsTakenForOurs() {
        store.put("register", "{");
        CatalogFixture leader =
                new CatalogFixture(store, List.of(deployment("shop/api", 1, 0, Map.of("hosts", "shop.test")))).settle();

        store.delete("register");
        leader.settle();

        assertThat(store.text("register")).contains("shop/api").doesNotContain("parked");
    }

    @Test
    void onceADamagedDocumentIsReplacedANewZeroIsSomeoneElsesAgain() {
        store.put("register-3", "{");
        CatalogFixture leader = new CatalogFixture(store, List.of(shop)).settle();
        store.delete("register-3");
        leader.settle();

        leader.apply(deployment("shop/off", 2, 0, Map.of("hosts", "off.test"))).settle();

        assertThat(store.text("register")).contains("parked");
    }

    @Test
    void aHostThatWaitsRanksBehindWhatIsGrantedMeanwhile() {
        ScaleTarget waiting = deployment("a/wild", 2, 1, Map.of("hosts", "*.test"));
        ScaleTarget granted = deployment("y/login", 3, 1, Map.of("hosts", "login.test"));
        CatalogFixture leader = new CatalogFixture(store, List.of(shop, waiting)).settle();
        leader.claimStore.refused(Set.of(new NamespacedHost("a", "*.test")));
        leader.settle().apply(granted).settle();
        long rank = leader.workload(granted).traits().claims().get(0).hostRank();

        assertThat(leader.workload(waiting).traits().claims().get(0).hostRank()).isGreaterThan(rank);

        leader.claimStore.refused(Set.of());
        leader.settle();
        assertThat(store.text("register")).contains("\"a *.test\"");
        assertThat(leader.workload(waiting).traits().claims().get(0).hostRank()).isGreaterThan(rank);
    }

    @Test
    void aDeletedDocumentIsWrittenAgain() {
        CatalogFixture leader = new CatalogFixture(store, List.of(shop)).settle();
        String text = store.text("register");

        store.delete("register");
        leader.settle();

        assertThat(store.text("register")).isEqualTo(text);
    }

    @Test
    void onlyTheHostsThatTheReleaseGrantedAreUnchecked() {
        store.put("register", """
                {"version":1,"firstSeen":{},"claims":{"gone gone.test":9,"shop shop.test":1,"shop/api shop.test/":2}}""");
        CatalogFixture first = new CatalogFixture(store, List.of(shop)).settle();
        ScaleTarget later = deployment("bank/api", 2, 1, Map.of("hosts", "bank.test"));
        first.apply(later).settle();

        for (CatalogFixture leader : List.of(first, new CatalogFixture(store, List.of(shop, later)))) {
            assertThat(leader.workload(shop).traits().claims()).allMatch(RouteClaim::unchecked);
            assertThat(leader.workload(later).traits().claims())
                    .containsExactly(new RouteClaim("bank.test", "/", 10, 11, false));
        }
    }

    @Test
    void aFloodOfWarningsCrowdsOutNoOtherNamespaces() {
        CatalogFixture leader = new CatalogFixture(store, List.of(shop));
        Set<String> flood = IntStream.range(0, 60_000)
                .mapToObj(i -> Long.toHexString(Long.MIN_VALUE + i))
                .collect(Collectors.toSet());
        leader.emitted = new ClaimShards.EmittedWarnings(Map.of("noisy", flood, "shop", Set.of("ffff")), Set.of());

        leader.reconcile();

        assertThat(leader.claimStore.problems()).isEmpty();
        assertThat(leader.claimStore.emitted().contains("ffff")).isTrue();
    }

    @Test
    @Tag("slow")
    void twentyThousandWorkloadsAreStoredAndAChangeRewritesOneDocument() {
        List<ScaleTarget> all = IntStream.range(0, 20_000)
                .mapToObj(i -> deployment(
                        "preview-" + i / 20 + "/storefront-" + i,
                        i,
                        2,
                        Map.of("hosts", "storefront-" + i + ".previews.example.com")))
                .toList();
        new CatalogFixture(store, all).settle();
        store.written.clear();

        CatalogFixture next = new CatalogFixture(store, all).settle();
        assertThat(store.written).as("after a restart").isEmpty();
        assertThat(next.published.values().stream()
                        .filter(one -> one.traits().pinned().isEmpty())
                        .count())
                .isEqualTo(20_000);
        assertThat(all.stream()
                        .map(one -> next.workload(one).traits().claims().get(0).hostRank())
                        .toList())
                .isSorted();

        next.apply(shop).settle();
        assertThat(store.written).hasSize(1);
    }

    /** Deployments that take about 30,000 bytes each. */
    private static List<ScaleTarget> large(String namespace, int count) {
        String paths =
                IntStream.range(0, 15).mapToObj(i -> "/" + i + "x".repeat(1960)).collect(Collectors.joining(","));
        return IntStream.range(0, count)
                .mapToObj(i -> deployment(
                        namespace + "/large-" + i,
                        100 + i,
                        1,
                        Map.of("hosts", namespace + i + ".test", "paths", paths)))
                .toList();
    }
}
