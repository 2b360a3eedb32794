package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MySQL blocks a host that drops too many connections before their handshake. */
@EnabledOnOs(OS.LINUX)
class BareConnectionsTest extends ProcessFixture {
    @Test
    @Tag("slow")
    void aReadyAppIsWatchedWithoutConnecting() throws IOException {
        Settings settings =
                running(sh("true")).with(Keys.STOP_COMMAND, sh("true")).with(Keys.PROTOCOL, Protocol.TCP);
        try (FakeApp app = startWithFakeApp(settings)) {
            app.reply("");

            platform.unreachable(WEB, ready().id());

            await().during(Duration.ofMillis(1200)).until(() -> {
                assertThat(app.hasCaller()).isFalse();
                return web().ready() == 1;
            });
        }
    }

    @Test
    void anotherProgramOnTheFixedPortIsFoundWithoutConnecting() throws IOException {
        Optional<Integer> port = unusedPort();
        try (FakeApp other = new FakeApp(port.orElseThrow())) {
            start(idle().with(Keys.PORT, port));

            assertThat(obstacle()).endsWith("is in use by another program");
            assertThat(other.hasCaller()).isFalse();
        }
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.1, true", "0.0.0.0, true", "127.0.0.2, false"})
    void aSocketIsListedIfItServesTheAddress(String bound, boolean listed) throws IOException {
        try (ServerSocket server = new ServerSocket()) {
            server.bind(new InetSocketAddress(bound, 0));

            assertThat(LoopbackPorts.listed(server.getLocalPort())).isEqualTo(listed);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 2", "true, 10"})
    void aPortThatIsNotListedIsCheckedForLongOnlyIfItSpeaksHttp(boolean http, int expected) {
        AtomicInteger connections = new AtomicInteger();
        PortWatch watch = new PortWatch(() -> false, () -> connections.incrementAndGet() > 0);

        for (int i = 0; i < 10; i++) {
            assertThat(watch.justClosed(http)).isFalse();
        }

        assertThat(connections).hasValue(expected);
    }
}
