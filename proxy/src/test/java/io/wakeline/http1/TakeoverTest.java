package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import io.wakeline.settings.value.Protocol;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A port that stands in for a Service with a selector. */
@ExtendWith(LeakCheck.class)
class TakeoverTest {
    @AutoClose
    private final ProxyFixture proxy = new ProxyFixture();

    @ParameterizedTest
    @CsvSource({"http1, HTTP1", "h2c, HTTP1", "https, HTTP1", "tcp, HTTP1", "http1, H2C"})
    void eachRequestReachesTheInstanceInItsOwnVersion(String setting, Protocol declared) throws Exception {
        proxy.set("protocol=" + setting).awake();
        TcpPort port = port(declared, "app");
        try (RawConnection http1 = port.connect();
                Http2RawConnection http2 = Http2RawConnection.connect(port.number())) {
            http1.request("GET /one");
            RawConnection app = proxy.instance.accept();
            assertThat(app.serve().firstLine()).isEqualTo("GET /one HTTP/1.1");
            assertThat(http1.message().status()).isEqualTo(200);

            Http2Stream stream = http2.stream("app.test").sendHeadOnly("GET /two");
            Http2Stream served =
                    new H2cInstance(proxy.instance, Map.of()).acceptConnection().next();
            assertThat(served.head().fields()).contains(":path: /two");

            http1.request("GET /three");
            assertThat(app.serve().firstLine()).isEqualTo("GET /three HTTP/1.1");
            assertThat(http1.message().status()).isEqualTo(200);
            served.begin("200").end();
            assertThat(stream.expected()).isEqualTo("200");
        }
    }

    @Test
    void requestsAreSpreadOverTheAppsByTheirInstances() throws Exception {
        new TestRevision(proxy, "small").ready(NamedInstances.start(proxy, "small"));
        new TestRevision(proxy, "large")
                .ready(
                        NamedInstances.start(proxy, "large"),
                        NamedInstances.start(proxy, "large"),
                        NamedInstances.start(proxy, "large"));
        List<String> answers = new ArrayList<>();

        try (RawConnection client =
                port(Protocol.HTTP1, "app", "gone", "small", "large").connect()) {
            for (int i = 0; i < 1000; i++) {
                answers.add(client.request("GET /").message().body());
            }
        }

        // 250 are expected, with a standard deviation of 14.
        assertThat(Collections.frequency(answers, "small")).isBetween(165, 335);
        assertThat(answers).containsOnly("small", "large");
        assertThat(proxy.woken).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP1", "TCP"})
    void withNoInstanceTheFirstAppThatCanStartIsWoken(Protocol protocol) throws Exception {
        new TestRevision(proxy, "broken").failing();
        TestRevision first = new TestRevision(proxy, "first");
        TestRevision second = new TestRevision(proxy, "second");

        try (RawConnection client =
                port(protocol, "gone", "broken", "first", "second").connect().request("GET /")) {
            first.awaitWake();
            assertThat(proxy.woken).containsExactly(first.id);

            first.failing();
            second.awaitWake();
            second.ready(NamedInstances.start(proxy, "second"));

            assertThat(client.message().body()).isEqualTo("second");
        }
    }

    @Test
    void ifAllAppsFailTheAnswerSaysSo() throws Exception {
        new TestRevision(proxy, "one").failing();
        new TestRevision(proxy, "two").failing();

        try (RawConnection client = port(Protocol.HTTP1, "one", "two").connect()) {
            assertThat(client.request("GET /").message().statusAndOutcome()).isEqualTo("503 revision-failing");
        }
    }

    private TcpPort port(Protocol protocol, String... names) {
        List<AppId> apps = Stream.of(names).map(name -> new AppId("test", name)).toList();
        Optional<PortRoute.Takeover> takeover = Optional.of(new PortRoute.Takeover(apps, false));
        return new TcpPort(
                proxy, new PortRoute(apps.get(0), "", false, Optional.of(protocol), Optional.empty(), takeover));
    }
}
