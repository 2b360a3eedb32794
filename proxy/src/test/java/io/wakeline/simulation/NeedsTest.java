package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MINUTE;
import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A frontend that needs an API that needs a database. */
class NeedsTest {
    private SimulatedCluster cluster;
    private VirtualTime time;
    private FakeDeployment db;
    private FakeDeployment api;
    private FakeDeployment web;

    private void deploy(long seed) {
        cluster = new SimulatedCluster(seed, 2);
        time = cluster.time;
        String settings = "sleep-after=2s window=2s timeout=90s progress-deadline=30s";
        db = cluster.deploy("db", settings);
        api = cluster.deploy("api", settings + " needs=db");
        web = cluster.deploy("web", settings + " needs=api");
    }

    private boolean allAsleep() {
        return Stream.of(db, api, web).allMatch(app -> app.pods.isEmpty() && app.replicas == 0);
    }

    @Test
    void theChainWakesWithNoScaler() {
        deploy(1);
        SimulatedInterceptor follower = cluster.follower();
        cluster.leader().die();

        SimulatedRequest request = cluster.send(follower, web, MS);
        cluster.awaitAnswers(5 * SECOND);

        assertThat(request.outcome).isEqualTo(SimulatedRequest.Outcome.SERVED);
        assertThat(cluster.lease.holder()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void noDependantRunsWithoutItsNeedWhenRequestsRaceEachSleep(long seed) {
        deploy(seed);
        long until = time.now() + 10 * MINUTE;
        cluster.onDrain = (scaler, app) -> {
            if (time.now() < until && (app == db || time.chance(30))) {
                time.after(time.between(0, time.oneOf(List.of(MS, 20 * MS, 500 * MS))), () -> cluster.send(web, MS));
            }
        };
        time.afterEachStep(() -> time.require(
                (api.replicas == 0 || db.ready() > 0) && (web.replicas == 0 || api.ready() > 0),
                () -> "a dependant is up without its need"));

        cluster.send(web, MS);
        time.run(11 * MINUTE);

        assertThat(cluster.outcomes()).containsOnlyKeys(SimulatedRequest.Outcome.SERVED);
        assertThat(db.podsStarted).isGreaterThan(5);
        assertThat(allAsleep()).isTrue();
        assertThat(Stream.of(db, api, web).flatMap(app -> app.notices.stream()))
                .noneMatch(notice -> notice.kind().warning());
    }

    @Test
    void anEnvironmentWhoseDatabaseStaysDownGoesToSleep() {
        deploy(1);
        api.set("sleep-after=1h");
        cluster.send(web, MS);
        cluster.awaitAnswers(MINUTE);

        for (FakeDeployment app : List.of(db, api)) {
            app.breakStarts(Optional.empty());
            new FaultInjector(cluster).crashPod(app);
        }

        time.await("all sleep", 10 * MINUTE, this::allAsleep);
        time.run(10 * MINUTE);
        assertThat(allAsleep()).isTrue();
    }
}
