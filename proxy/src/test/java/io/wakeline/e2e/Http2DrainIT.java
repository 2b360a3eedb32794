package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.wakeline.settings.value.Protocol;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
@Tag("slow")
class Http2DrainIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void aDrainingWakelineSaysGoAwayAndFinishesWhatItHas() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "draining", Protocol.H2C);
                FakeInstance asleep = new FakeInstance(wakeline, "asleep", Protocol.H2C);
                Http2RawConnection idle =
                        Http2RawConnection.connect(wakeline.running().port());
                Http2RawConnection connection =
                        Http2RawConnection.connect(wakeline.running().port())) {
            asleep.ready(false);
            Http2Stream running = connection.stream(instance.host()).sendHeadOnly("GET /a");
            Http2Stream app = instance.nextStream().begin("200").send("before");
            Http2Stream held = connection.stream(asleep.host()).sendHeadOnly("GET /a");
            asleep.app().awaitCounts(1, 0);

            wakeline.running().process().destroy();
            await().until(() -> connection.goAways().size() == 2 && idle.ended());

            connection.stream(instance.host()).sendHeadOnly("GET /too-late");
            connection.ping();
            asleep.ready(true);
            asleep.serve();
            app.send(" and after").end();
            assertThat(held.expected()).isEqualTo("200");
            running.head();
            assertThat(running.rest().body()).isEqualTo("before and after");
            assertThat(wakeline.running().awaitExit()).isZero();
            assertThat(connection.goAways()).containsOnly(0);
            assertThat(idle.goAways()).containsOnly(0);
            assertThat(instance.arrived()).isEmpty();
            assertThat(wakeline.running().log()).doesNotContain("ignoring");
        }
    }
}
