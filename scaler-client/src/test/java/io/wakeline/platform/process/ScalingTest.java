package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.wakeline.app.Instance;
import io.wakeline.app.Instance.Phase;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform.Write;
import io.wakeline.settings.Keys;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ScalingTest extends ProcessFixture {
    private static final String SLOW_TO_STOP =
            "trap 'until [ -e go ]; do sleep 0.05; done; exit' TERM; echo $$ >pid; " + IDLE;

    @Test
    void anAppWakesServesAndSleeps() throws IOException {
        apply(server());
        assertThat(web().replicas()).isZero();

        assertThat(wake(WEB)).isEqualTo(Write.DONE);
        long version = web().version();
        assertThat(web().replicas()).isOne();
        assertThat(wake(WEB)).isEqualTo(Write.CONFLICT);
        assertThat(LoopbackPorts.accepts(PROBER, ready().address().getPort())).isTrue();
        assertThat(web().version()).isEqualTo(version);

        resize(0);
        untilEmpty();
        assertThat(alive(pid("app.pid"))).isFalse();
        assertThat(printed).containsExactly("[web] GET / HTTP/1.1");
        assertThat(history.stream().flatMap(web -> web.instances().stream()).map(Instance::phase))
                .containsExactly(Phase.STARTING, Phase.READY, Phase.TERMINATING);
    }

    @Test
    void aStaleOrMisdirectedWriteChangesNothing() {
        apply(running(sh(IDLE)));
        long stale = web().version();
        wake(WEB);

        assertThat(platform.resize(WEB, stale, 0, Set.of())
                        .toCompletableFuture()
                        .join())
                .isEqualTo(Write.CONFLICT);
        assertThat(wake(RevisionId.of("local", "other", "other"))).isEqualTo(Write.CONFLICT);
        resize(1, "no-such-instance");
        assertThat(web().instances()).extracting(Instance::phase).containsExactly(Phase.STARTING);
    }

    @Test
    void theVersionGrowsWithEveryWriteAndAcrossRemoval() {
        apply(running(sh(IDLE)));
        resize(0);
        wake(WEB);
        resize(1);
        resize(0);
        assertThat(history.stream().map(Workload::version).distinct()).hasSize(5);
        long last = web().version();

        platform.apply(List.of());
        await().until(workloads::isEmpty);
        apply(running(sh(IDLE)));

        assertThat(web().version()).isGreaterThan(last);
        assertThat(history).extracting(Workload::version).isSorted();
    }

    @Test
    void theNamedVictimGoesAndEachInstanceHasItsOwnPort() {
        start(running(sh(IDLE)));
        resize(3);
        List<Instance> three = web().instances();
        assertThat(three).extracting(Instance::address).hasSize(3).doesNotHaveDuplicates();

        resize(2, three.get(1).id());

        assertThat(until(web -> web.instances().size() == 2).instances()).containsExactly(three.get(0), three.get(2));
    }

    @Test
    void withNoVictimNamedAnInstanceThatIsNotReadyGoes() throws IOException {
        start(running(sh("mkdir first && { echo $$ >pid; " + IDLE + "; }; exec $JAVA $APP 127.0.0.1 $PORT")));
        written("pid");
        resize(2);
        Instance ready = ready();

        resize(1);

        assertThat(until(web -> web.instances().size() == 1).instances()).containsExactly(ready);
    }

    @Test
    void withAMaxScaleOfOneAWakeWaitsForTheLastInstanceToStop() throws IOException {
        start(running(sh(SLOW_TO_STOP)));
        written("pid");
        String first = web().instances().get(0).id();
        resize(0);
        wake(WEB);
        assertThat(ids(web())).containsExactly(first);

        Files.createFile(dir.resolve("go"));

        until(web -> web.instances().stream().anyMatch(next -> !next.id().equals(first)));
        assertThat(history).allMatch(web -> web.instances().size() <= 1);
    }

    @Test
    void withAHigherMaxScaleAWakeDoesNotWait() throws IOException {
        start(running(sh(SLOW_TO_STOP)).with(Keys.MAX_SCALE, Optional.of(2)));
        written("pid");
        resize(0);
        wake(WEB);

        assertThat(web().instances()).extracting(Instance::phase).containsExactly(Phase.TERMINATING, Phase.STARTING);
    }

    @Test
    void aFixedPortHasOneProcessAtATime() throws IOException {
        start(running(sh(SLOW_TO_STOP)).with(Keys.PORT, unusedPort()));
        written("pid");
        String first = web().instances().get(0).id();
        resize(0);
        wake(WEB);
        resize(3);
        Files.createFile(dir.resolve("go"));

        until(web -> web.instances().stream().anyMatch(next -> !next.id().equals(first)));
        assertThat(history).allMatch(web -> web.instances().size() <= 1);
    }

    @Test
    void wordsArriveAsWrittenButForThePort() throws IOException {
        String script = "echo \"$PORT|$GREETING|$1|$2|$3|$4\" >out; " + IDLE;
        start(running(words("sh", "-c", script, "sh", "$PORT", ":${PORT}0", "$PORTAL", "a b; $(c) '"))
                .with(Keys.ENV, Map.of("GREETING", "hello", "PORT", "1")));
        int port = web().instances().get(0).address().getPort();

        assertThat(written("out")).isEqualTo(port + "|hello|" + port + "|:" + port + "0|$PORTAL|a b; $(c) '");
    }

    @Test
    void anAppOnIpv6AloneIsFound() throws IOException {
        InetAddress six = InetAddress.getAllByName("::1")[0];
        assumeTrue(NetworkInterface.getByInetAddress(six) != null);
        start(server("::1"));

        assertThat(ready().address().getAddress()).isEqualTo(six);
    }
}
