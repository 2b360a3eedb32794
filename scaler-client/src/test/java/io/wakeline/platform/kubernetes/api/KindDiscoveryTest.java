package io.wakeline.platform.kubernetes.api;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.view.ResourceName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KindDiscoveryTest {
    private static final String WIDGETS = "{name: widgets, kind: Widget, namespaced: true}, {name: widgets/scale}";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final ClusterContext context = cluster.connect("a");
    private final List<String> found = new ArrayList<>();

    private KindDiscovery discover(String name, boolean needsScale) {
        KindDiscovery discovery = KindDiscovery.start(
                context,
                ResourceName.parse(name),
                needsScale,
                kind -> found.add(kind.word() + " " + kind.apiVersion()));
        cluster.pass(Duration.ZERO);
        return discovery;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            widgets.example.com | true  | Widget example.com/v2
            gadgets.example.com | false | Gadget example.com/v1
            gadgets.example.com | true  | gadgets.example.com has no /scale subresource
            globals.example.com | false | the cluster has no namespaced kind globals.example.com
            widgets.example.org | false | the cluster has no namespaced kind widgets.example.org
            widgets             | true  | Widget v1
            """)
    void aKindIsFoundInTheMostPreferredVersionThatHasIt(String name, boolean needsScale, String outcome) {
        server.install("v1", WIDGETS);
        server.install("example.com/v2", WIDGETS);
        server.install(
                "example.com/v1",
                WIDGETS + ", {name: gadgets, kind: Gadget, namespaced: true}, {name: globals, kind: Global}");

        discover(name, needsScale).problem().ifPresent(found::add);

        assertThat(found).containsExactly(outcome);
    }

    @Test
    void aKindThatIsInstalledLaterIsFoundOnceAndHoldsUpNoStart() {
        KindDiscovery discovery = discover("widgets.example.com", true);
        cluster.startWatches(context);

        server.install("example.com/v1", WIDGETS);
        cluster.pass(ofSeconds(10));
        assertThat(discovery.problem()).isEmpty();

        cluster.pass(ofSeconds(30));
        assertThat(found).containsExactly("Widget example.com/v1");
    }

    @Test
    void theStartWaitsWhileTheServerCannotSay() {
        server.install("example.com/v1", WIDGETS);
        server.refuse("/apis/", 503, "unavailable");
        KindDiscovery discovery = discover("widgets.example.com", true);
        CompletableFuture<Void> synced = context.watches().start().toCompletableFuture();
        cluster.pass(ofSeconds(2));
        assertThat(synced).isNotDone();
        assertThat(discovery.problem())
                .contains("cannot look up widgets.example.com: the API server answered 503: unavailable");

        server.refuseNothing();
        cluster.pass(ofSeconds(2));
        assertThat(synced).isDone();
        assertThat(found).hasSize(1);
    }
}
