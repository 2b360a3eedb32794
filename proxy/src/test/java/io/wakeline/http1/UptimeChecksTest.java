package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LeakCheck.class)
class UptimeChecksTest {
    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @BeforeEach
    void ignoreTheCheck() throws Exception {
        fixture.set("ignore-paths=/healthz");
    }

    private String check() throws IOException {
        return fixture.request("GET /healthz").message().statusAndOutcome();
    }

    @Test
    void anAppIsUpWhileItSleepsOrWakesAndDownOnceItHasLostItsInstance() throws Exception {
        assertThat(check()).as("asleep").isEqualTo("200 ignored");
        fixture.unready();
        assertThat(check()).as("waking").isEqualTo("200 ignored");
        fixture.awake().unready();
        assertThat(check()).as("no longer ready").isEqualTo("503 ignored");
        fixture.ready();
        assertThat(check()).as("asleep again").isEqualTo("200 ignored");
        fixture.unready();
        assertThat(check()).as("waking again").isEqualTo("200 ignored");
    }

    @Test
    void anAppThatIsSaidToBeReadyAndRefusesConnectionsIsDown() throws Exception {
        fixture.awake().instance.refuse();

        assertThat(check()).as("the check that finds out").isEqualTo("503 ignored");
        assertThat(check()).as("the next").isEqualTo("503 ignored");
    }
}
