package io.wakeline.platform.kubernetes.catalog;

import static io.wakeline.platform.kubernetes.catalog.CatalogFixture.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.events.ProblemCollector;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.YamlObjects;
import io.wakeline.problem.Problem;
import io.wakeline.state.MemoryStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkloadCatalogTest {
    private final CatalogFixture leader = new CatalogFixture(new MemoryStore(), List.of());

    @Test
    void aNamespaceWithMuchToDoTakesTurnsWithTheOthers() {
        IntStream.range(0, 100).forEach(i -> leader.apply(deployment("busy/" + i, i, 1, Map.of("hosts", i + ".test"))));
        ScaleTarget quiet = deployment("quiet/api", 1, 1, Map.of("hosts", "quiet.test"));
        leader.apply(quiet);

        leader.runTask();
        leader.runTask();

        assertThat(leader.published).containsKey("quiet/api").hasSize(WorkloadCatalog.BATCH_SIZE + 1);
        leader.runTasks();
        assertThat(leader.published).hasSize(101);
    }

    @Test
    void aLongFirstListLeavesTheThreadFreeInBetween() {
        List<ScaleTarget> listed = IntStream.range(0, 1000)
                .mapToObj(i -> deployment("big/" + i, i, 1, Map.of("hosts", i + ".test")))
                .toList();

        CatalogFixture starting = new CatalogFixture(new MemoryStore(), listed);

        assertThat(starting.started).isNotDone();
        assertThat(starting.published.size()).isLessThan(1000);
        starting.runTasks();
        assertThat(starting.started).isCompleted();
        assertThat(starting.published).hasSize(1000);
    }

    @Test
    void aWholeChainOfNeedsFollowsTheAppAtItsHead() {
        IntStream.range(0, 500)
                .forEach(i -> leader.apply(deployment("shop/a" + i, i, 1, Map.of("needs", "a" + (i + 1)))));
        leader.runTasks();
        assertThat(leader.published).isEmpty();

        ScaleTarget head = deployment("shop/web", 1, 1, Map.of("hosts", "shop.test", "needs", "a0"));
        leader.apply(head).runTasks();
        assertThat(leader.published).hasSize(501);

        leader.delete(head).runTasks();
        assertThat(leader.published).isEmpty();
    }

    @Test
    void aServiceAndAnAutoscalerAffectAnObjectThatHasNotChanged() {
        ScaleTarget api = deployment("shop/api", 1, 1, Map.of());
        leader.apply(api).runTasks();

        leader.catalog
                .cache()
                .putService(
                        "shop/api",
                        Optional.of(YamlObjects.service(
                                "name: api, labels: {wakeline.io/enabled: 'true'}", "ports: [{port: 80}]")));
        leader.runTasks();
        assertThat(leader.problems(api)).isEmpty();

        leader.catalog.cache().putHpa("shop/scaler", Optional.of(api.ref()));
        leader.runTasks();
        assertThat(leader.problems(api)).singleElement().asString().contains("HorizontalPodAutoscaler scaler");

        leader.catalog.cache().putHpa("shop/scaler", Optional.empty());
        leader.catalog.cache().putService("shop/api", Optional.empty());
        leader.runTasks();
        assertThat(leader.problems(api)).singleElement().asString().contains("nothing leads to it");
    }

    @Test
    void aRevisionTooManyTakesNoOlderOnesPlace() {
        List<ScaleTarget> all = IntStream.rangeClosed(0, 1000)
                .mapToObj(i -> deployment("shop/v" + i, i, 1, Map.of("hosts", "shop.test", "app", "shop")))
                .toList();
        all.forEach(leader::apply);
        leader.runTasks();

        assertThat(leader.published.keySet()).hasSize(1000).doesNotContain("shop/v1000");
        assertThat(leader.problems(all.get(1000)).get(0)).contains("an app may have 1000 revisions");
    }

    @Test
    void aReportHoldsOnlySoManyProblemsOfOneNamespace() {
        List<Problem> conflicts = IntStream.range(0, 500)
                .mapToObj(i -> new Problem("shop/shop", "conflict " + i, Problem.Kind.ROUTE_CONFLICT))
                .toList();
        IntStream.range(0, 200)
                .forEach(
                        i -> leader.apply(deployment("shop/v" + i, i, 1, Map.of("hosts", "shop.test", "app", "shop"))));
        leader.apply(deployment("quiet/api", 1, 1, Map.of("hosts", "quiet.test", "timeout", "soon")))
                .runTasks();

        ProblemCollector report = new ProblemCollector(conflicts, List.of());
        leader.catalog.entries().forEach(report::add);

        assertThat(report.warnings().size()).isEqualTo(2001);
        assertThat(report.problems()).singleElement().asString().contains("quiet/api");
    }

    @Test
    void theYoungestObjectsOfANamespaceWaitForItsShareOfRoutesAndNeeds() {
        String paths = IntStream.range(0, 250).mapToObj(i -> "/" + i).collect(Collectors.joining(","));
        List<ScaleTarget> all = IntStream.rangeClosed(0, 40)
                .mapToObj(i -> deployment(
                        "shop/a" + i,
                        i,
                        1,
                        Map.of("hosts", i + ".test", "paths", paths, "needs", paths.replace("/", "n"))))
                .toList();
        all.forEach(leader::apply);
        leader.runTasks();

        assertThat(leader.published).hasSize(40).doesNotContainKey("shop/a40");
        assertThat(leader.problems(all.get(40)))
                .asString()
                .contains("a namespace may have 10000 routes", "may have 10000 needs");

        leader.delete(all.get(0)).runTasks();
        assertThat(leader.published).hasSize(40).containsKey("shop/a40");
    }
}
