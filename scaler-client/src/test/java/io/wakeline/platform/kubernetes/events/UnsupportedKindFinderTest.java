package io.wakeline.platform.kubernetes.events;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnsupportedKindFinderTest {
    private static final String LABELLED = "metadata: {" + FakeCluster.ENROLLED + "}";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final UnsupportedKindFinder finder = new UnsupportedKindFinder(cluster.connect("a", "shop"));

    private List<String> foundAfter(Duration time) {
        cluster.pass(time);
        return finder.warnings()
                .map(warning -> warning.about() + ": " + warning.problem().message())
                .toList();
    }

    @Test
    void aLabelledDaemonSetIsReportedUntilItIsDeletedAndThroughAnOutage() {
        server.apply("DaemonSet/shop/agent", LABELLED);
        server.apply("DaemonSet/shop/unlabelled", "");
        server.apply("DaemonSet/unserved/agent", LABELLED);
        finder.start(List.of());
        assertThat(foundAfter(Duration.ZERO))
                .containsExactly(
                        "shop/agent: the DaemonSet has Wakeline's label, and is left as it is:"
                                + " Wakeline serves only Deployments and StatefulSets, and the kinds with a /scale that it is given");

        server.refuse("daemonsets", 503, "restarting");
        server.delete("DaemonSet/shop/agent");
        assertThat(foundAfter(ofSeconds(20))).hasSize(1);

        server.refuseNothing();
        assertThat(foundAfter(ofSeconds(20))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 404})
    void aKindThatIsForbiddenOrNotInstalledIsAskedForOnlyEveryTenMinutes(int code) {
        server.apply("CronJob/shop/nightly", LABELLED);
        server.refuse("cronjobs", code, "no");
        finder.start(List.of());
        cluster.pass(Duration.ZERO);
        server.refuseNothing();

        assertThat(foundAfter(ofSeconds(599))).isEmpty();
        assertThat(foundAfter(ofSeconds(1))).singleElement().asString().startsWith("shop/nightly: the CronJob");
    }
}
