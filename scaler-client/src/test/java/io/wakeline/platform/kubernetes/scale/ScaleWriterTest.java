package io.wakeline.platform.kubernetes.scale;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.platform.Platform.Write;
import io.wakeline.platform.WriteRefusedException;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.FakeApiServer;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.platform.kubernetes.api.SimulatedLink;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScaleWriterTest {
    private static final String API = "Deployment/shop/api";
    private static final ObjectRef REF = new ObjectRef(ObjectRef.Kind.DEPLOYMENT, "shop", "api");

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final ClusterContext context = cluster.connect("a");
    private final ScaleWriter writer = new ScaleWriter(context);

    private Write resize(ScaleTarget seen, int replicas) {
        return cluster.join(writer.resize(seen, replicas, List.of(), List.of()));
    }

    @Test
    void aWakeSucceedsOnlyAtZero() {
        cluster.workload(API, 0);

        assertThat(cluster.join(writer.raiseFromZero(REF, 3))).isEqualTo(Write.DONE);
        assertThat(cluster.join(writer.raiseFromZero(REF, 1))).isEqualTo(Write.CONFLICT);

        assertThat(cluster.replicas(API)).isEqualTo(3);
    }

    @Test
    void writesToWhatIsGoneConflict() {
        cluster.workload(API, 0);
        ScaleTarget seen = cluster.target(API);
        server.delete(API);

        assertThat(cluster.join(writer.raiseFromZero(REF, 1))).isEqualTo(Write.CONFLICT);
        assertThat(resize(seen, 2)).isEqualTo(Write.CONFLICT);
    }

    @Test
    void aResizeFromAStaleViewChangesNothing() {
        cluster.workload(API, 1);
        ScaleTarget seen = cluster.target(API);
        assertThat(resize(seen, 4)).isEqualTo(Write.DONE);

        assertThat(resize(seen, 0)).isEqualTo(Write.CONFLICT);

        assertThat(cluster.replicas(API)).isEqualTo(4);
    }

    @Test
    void aResizeToTheSameSizeFencesOffAWriteThatIsStillOnItsWay() {
        cluster.workload(API, 2);
        ScaleTarget seen = cluster.target(API);
        FakeCluster.link(context).delay(ofSeconds(3), Duration.ZERO);
        CompletionStage<Write> late = writer.resize(seen, 0, List.of(), List.of());
        FakeCluster.link(context).delay(Duration.ZERO, Duration.ZERO);

        assertThat(resize(seen, 2)).isEqualTo(Write.DONE);
        cluster.pass(ofSeconds(3));

        assertThat(late).isCompletedWithValue(Write.CONFLICT);
        assertThat(cluster.replicas(API)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({
        "403, forbidden, true",
        "400, malformed, true",
        "422, policy 'p' denied request, true",
        "409, webhook denied the request, true",
        "500, etcd timed out, false",
        "504, gateway timeout, false"
    })
    void onlyAnAnswerThatRulesOutAChangeIsARefusal(int code, String message, boolean refused) {
        cluster.workload(API, 0);
        server.refuse("/scale", code, message);
        Class<?> expected = refused ? WriteRefusedException.class : IOException.class;

        assertThatThrownBy(() -> cluster.join(writer.raiseFromZero(REF, 1)))
                .cause()
                .isExactlyInstanceOf(expected)
                .hasMessageContaining(message);
        assertThatThrownBy(() -> resize(cluster.target(API), 1)).cause().isExactlyInstanceOf(expected);
    }

    @Test
    void aWriteWhoseAnswerIsLostHasAnUnknownFateAndIsNotRepeated() {
        cluster.workload(API, 0);
        FakeCluster.link(context).fail("PATCH", SimulatedLink.Fault.ANSWER_LOST);

        CompletionStage<Write> wake = writer.raiseFromZero(REF, 1);
        cluster.pass(ofSeconds(5));

        assertThatThrownBy(() -> cluster.join(wake)).hasCauseInstanceOf(TimeoutException.class);
        assertThat(cluster.replicas(API)).isEqualTo(1);
        assertThat(server.writes()).isOne();
    }
}
