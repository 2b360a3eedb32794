package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.PortRoute;
import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import io.wakeline.listen.PortListeners;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What becomes of the connections of a routed port that is closed. */
@ExtendWith(LeakCheck.class)
class ClosedPortTest {
    @AutoClose
    private final ProxyFixture proxy = new ProxyFixture().awake();

    private final PortListeners ports = new PortListeners(proxy.listener);
    private InetSocketAddress address;

    @Test
    void anIdleConnectionIsClosedAndThoseOfOtherPortsAreNot() throws Exception {
        proxy.ready(NamedInstances.start(proxy, "a"));
        open(Protocol.HTTP1);
        RawConnection elsewhere = proxy.request("GET /");
        elsewhere.message();
        try (RawConnection client = connect().request("GET /")) {
            client.message();

            close();

            client.expectEnd();
            assertThat(elsewhere.request("GET /").message().status()).isEqualTo(200);
        }
    }

    @Test
    void aHeldRequestIsServedAsItsConnectionsLast() throws Exception {
        proxy.ready();
        open(Protocol.HTTP1);
        try (RawConnection client = connect().request("GET /")) {
            proxy.awaitCounts(1, 0);

            close();

            proxy.awake().instance.accept().serve();
            assertThat(client.message().header("Connection")).isEqualTo("close");
            client.expectEnd();
        }
    }

    @Test
    void aResponseUnderWayIsFinishedFirst() throws Exception {
        open(Protocol.HTTP1);
        try (RawConnection client = connect().request("GET /")) {
            RawConnection app = proxy.instance.acceptRequest().respond("200 OK", "Content-Length: 2");
            Message head = client.head();

            close();

            app.send("ok");
            assertThat(client.body(head).body()).isEqualTo("ok");
            client.expectEnd();
        }
    }

    @Test
    void aFirstRequestThatCrossesTheCloseIsServed() throws Exception {
        proxy.ready(NamedInstances.start(proxy, "a"));
        open(Protocol.HTTP1);
        try (RawConnection client = connect();
                RawConnection later = connect()) {
            later.request("GET /").message(); // Connections are accepted in order.

            close();

            assertThat(client.request("GET /").message().body()).isEqualTo("a");
            client.expectEnd();
        }
    }

    @Test
    void anHttp2ClientGetsGoAwayAndItsStreamFinishes() throws Exception {
        open(Protocol.HTTP1);
        try (Http2RawConnection client = Http2RawConnection.connect(address.getPort())) {
            Http2Stream stream = client.stream("app.test").sendHeadOnly("GET /");
            RawConnection app = proxy.instance.acceptRequest();

            close();

            Waits.await().until(() -> client.goAways().size() == 2);
            app.send(RawConnection.OK);
            assertThat(stream.expected()).isEqualTo("200");
            Waits.await().until(client::ended);
            assertThat(client.goAways()).containsOnly(0);
        }
    }

    @Test
    void aTcpConnectionGoesOn() throws Exception {
        open(Protocol.TCP);
        try (RawConnection client = connect().send("before")) {
            RawConnection app = proxy.instance.accept().expect("before");

            close();

            client.send("after");
            app.expect("after").send("answer");
            client.expect("answer");
        }
    }

    /** A port route names its port, so a free one is found first. Another program may take it in between. */
    private void open(Protocol protocol) {
        Waits.await().until(() -> {
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                address = (InetSocketAddress) free.getLocalSocketAddress();
            }
            ports.openIfFree(Map.of(address, new PortRoute(TcpPort.APP, "", false, Optional.of(protocol))));
            return ports.isOpen(address);
        });
    }

    private void close() {
        ports.open(Map.of());
        proxy.letLoopsRun();
    }

    private RawConnection connect() throws IOException {
        return new RawConnection(new Socket(address.getAddress(), address.getPort()));
    }
}
