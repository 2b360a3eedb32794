package io.wakeline.platform.kubernetes.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link Watches} and its {@link SlimInformer}s, with ConfigMaps for objects. */
class WatchesTest {
    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final ClusterContext context = cluster.connect("a");
    private final Watches watches = context.watches();
    private final List<String> heard = new CopyOnWriteArrayList<>();

    private Consumer<ConfigMap> watch(String... namespaces) {
        return watches.add(
                ConfigMap::new,
                List.of(namespaces),
                Map.of("watched", "yes"),
                (key, object) -> heard.add(key + "="
                        + object.map(map -> Objects.requireNonNull(map.getData().get("value")))
                                .orElse("gone")));
    }

    private ConfigMap put(String key, String value) {
        server.apply("ConfigMap/" + key, "metadata: {labels: {watched: 'yes'}}, data: {value: '" + value + "'}");
        String path = "/api/v1/namespaces/" + key.replace("/", "/configmaps/");
        return context.api().parse(cluster.join(context.api().get(path)), ConfigMap.class);
    }

    @Test
    void theListComesFirstAndThenEachChangeInOrder() {
        put("shop/a", "1");
        put("elsewhere/a", "1");
        server.apply("ConfigMap/shop/unlabelled", "data: {value: '1'}");
        watch("shop");
        cluster.startWatches(context);
        assertThat(heard).containsExactly("shop/a=1");

        put("shop/b", "1");
        put("shop/a", "2");
        server.delete("ConfigMap/shop/b");
        server.apply("ConfigMap/shop/a", "metadata: {labels: {watched: null}}");

        cluster.await(() -> heard.size() == 5);
        assertThat(heard).containsExactly("shop/a=1", "shop/b=1", "shop/a=2", "shop/b=gone", "shop/a=gone");
    }

    @Test
    void listingAgainPassesOnOnlyWhatWasMissed() {
        List.of("shop/same", "shop/changed", "shop/deleted").forEach(key -> put(key, "1"));
        watch();
        cluster.startWatches(context);
        heard.clear();
        server.stallWatches();
        put("shop/changed", "2");
        server.delete("ConfigMap/shop/deleted");

        watches.restart();
        cluster.await(watches::synced);

        assertThat(heard).containsExactlyInAnyOrder("shop/changed=2", "shop/deleted=gone");
    }

    @Test
    void aDirectReadCountsOnlyIfItIsNewerAndNeverRevivesTheDeleted() {
        Consumer<ConfigMap> offer = watch();
        cluster.startWatches(context);
        ConfigMap old = put("shop/a", "1");
        ConfigMap latest = put("shop/a", "2");
        cluster.await(() -> heard.size() == 2);

        offer.accept(old);
        offer.accept(latest);
        server.delete("ConfigMap/shop/a");
        cluster.await(() -> heard.contains("shop/a=gone"));
        offer.accept(latest);

        assertThat(heard).containsExactly("shop/a=1", "shop/a=2", "shop/a=gone");
    }

    @Test
    void aLateWatchEventDoesNotUndoANewerDirectRead() {
        Consumer<ConfigMap> offer = watch();
        cluster.startWatches(context);
        offer.accept(new ConfigMapBuilder()
                .withNewMetadata()
                .withNamespace("shop")
                .withName("a")
                .withResourceVersion("9999")
                .endMetadata()
                .addToData("value", "new")
                .build());

        put("shop/a", "old");
        put("shop/last", "1");

        cluster.await(() -> heard.contains("shop/last=1"));
        assertThat(heard).containsExactly("shop/a=new", "shop/last=1");
    }

    @Test
    void aWatchThatStaysBehindADirectReadIsReplaced() {
        Consumer<ConfigMap> offer = watch();
        cluster.startWatches(context);
        server.stallWatches();
        put("shop/missed", "1");
        offer.accept(put("shop/read", "1"));

        cluster.pass(ofSeconds(4));
        assertThat(watches.synced()).isTrue();
        assertThat(heard).containsExactly("shop/read=1");

        cluster.pass(ofSeconds(3));
        cluster.await(watches::synced);
        assertThat(heard).containsExactly("shop/read=1", "shop/missed=1");
    }

    @Test
    void aWatchWithoutEventsOrBookmarksIsReplacedAfterThreeMinutes() {
        watch();
        cluster.startWatches(context);
        server.stallWatches();
        put("shop/missed", "1");

        cluster.pass(ofSeconds(195));
        assertThat(watches.synced()).isTrue();
        assertThat(heard).isEmpty();

        cluster.pass(ofSeconds(10));
        cluster.await(() -> heard.contains("shop/missed=1"));
    }

    @Test
    void anObjectThatCannotBeUnderstoodHoldsUpNoOther() {
        server.apply("ConfigMap/shop/bad", "metadata: {labels: {watched: 'yes'}}");
        put("shop/good", "1");
        watch();

        cluster.startWatches(context);

        assertThat(heard).containsExactly("shop/good=1");
    }

    @Test
    void aFirstListThatFailsIsReportedAndTriedAgain() {
        put("system/a", "1");
        server.refuse("configmaps", 403, "forbidden");
        watch("system");
        CompletionStage<Void> synced = watches.start();
        cluster.await(() -> !watches.errors().isEmpty());
        cluster.pass(ofSeconds(1));
        assertThat(watches.errors()).singleElement().asString().startsWith("cannot watch ConfigMaps in system: ");
        assertThat(synced).isNotDone();

        server.refuseNothing();

        cluster.await(watches::synced);
        cluster.await(ofMillis(20), () -> watches.errors().isEmpty());
        assertThat(heard).containsExactly("system/a=1");
    }

    @Test
    void aForbiddenNamespaceHoldsUpNoOther() {
        put("shop/a", "1");
        server.refuse("/deleted/", 403, "forbidden");
        watch("shop", "deleted");

        cluster.startWatches(context);

        assertThat(heard).containsExactly("shop/a=1");
        assertThat(watches.errors()).singleElement().asString().contains("in deleted");
    }

    @Test
    void norDoesOneThatWasCreatedAgainWithoutOurRole() {
        put("shop/a", "1");
        server.apply("Namespace/again", "metadata: {labels: {watched: 'yes'}}");
        server.refuse("/again/", 403, "forbidden");
        watch("shop", "again");
        watches.addNamespaces(List.of("shop", "again"), Map.of("watched", "yes"), (key, object) -> heard.add(key));

        cluster.startWatches(context);

        assertThat(heard).containsExactlyInAnyOrder("shop/a=1", "again");
    }
}
