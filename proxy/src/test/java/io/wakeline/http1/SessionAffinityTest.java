package io.wakeline.http1;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** With one address. {@code AddressAffinityTest} has many. */
@ExtendWith(LeakCheck.class)
class SessionAffinityTest {
    @AutoClose
    private final ProxyFixture proxy = new ProxyFixture();

    private RawInstance a;
    private RawInstance b;

    @BeforeEach
    void startInstances() throws Exception {
        a = NamedInstances.start(proxy, "a");
        b = NamedInstances.start(proxy, "b");
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP1", "TCP"})
    void anAddressKeepsItsInstanceUntilThatLeaves(Protocol protocol) throws Exception {
        TcpPort port = port(protocol, "app");

        proxy.ready(a);
        assertThat(answers(port)).containsExactly("a");
        proxy.ready(a, b);
        assertThat(answers(port)).containsExactly("a");
        proxy.ready(b);
        assertThat(answers(port)).containsExactly("b");
        proxy.ready(a, b);
        assertThat(answers(port)).containsExactly("b");
    }

    @Test
    void anAddressKeepsItsRevisionWhenTheWeightsChange() throws Exception {
        TestRevision v1 = new TestRevision(proxy, "web/v1", "weight=50").ready(a);
        TestRevision v2 = new TestRevision(proxy, "web/v2", "weight=50").ready(b);
        TcpPort port = port(Protocol.HTTP1, "web");
        Set<String> first = answers(port);
        assertThat(first).hasSize(1);

        for (int weight : List.of(1, 99)) {
            v1.set("weight=" + weight).ready(a);
            v2.set("weight=" + (100 - weight)).ready(b);
            assertThat(answers(port)).isEqualTo(first);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP1", "TCP"})
    void anAddressKeepsItsAppWhenAnotherWakes(Protocol protocol) throws Exception {
        TestRevision other = new TestRevision(proxy, "other");
        TcpPort port = port(protocol, "app", "other");

        proxy.ready(a);
        assertThat(answers(port)).containsExactly("a");
        other.ready(b);
        assertThat(answers(port)).containsExactly("a");
        proxy.ready();
        assertThat(answers(port)).containsExactly("b");
        proxy.ready(a);
        assertThat(answers(port)).containsExactly("b");
    }

    private TcpPort port(Protocol protocol, String... names) {
        List<AppId> apps = Stream.of(names).map(name -> new AppId("test", name)).toList();
        Optional<PortRoute.Takeover> takeover = Optional.of(new PortRoute.Takeover(apps, false));
        return new TcpPort(
                proxy,
                new PortRoute(apps.get(0), "", false, Optional.of(protocol), Optional.of(ofMinutes(10)), takeover));
    }

    private static Set<String> answers(TcpPort port) throws IOException {
        Set<String> names = new HashSet<>();
        for (int i = 0; i < 10; i++) {
            try (RawConnection client = port.connect()) {
                names.add(client.request("GET /").message().body());
            }
        }
        return names;
    }
}
