package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import io.wakeline.net.SocketBudget;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** More connections than an app's listen queue, or the proxy's sockets, can take. */
@ExtendWith(LeakCheck.class)
class ConnectionLimitsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    /** The app is like Python's server: it queues 5 connections, and closes each after one answer. */
    @Test
    void aBurstGetsThroughAnAppWithATinyListenQueue() throws Exception {
        try (RawInstance narrow = new RawInstance(LOOPBACK, 5);
                ProxyFixture fixture = new ProxyFixture(LOOPBACK, 2)) {
            List<RawConnection> clients = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                clients.add(fixture.request("POST /" + i, "Content-Length: 0"));
            }
            fixture.awaitCounts(clients.size(), 0);
            // Unpaced, so that the whole burst dials at once.
            fixture.set("target=10000").ready(narrow);

            Set<String> seen = new HashSet<>();
            RawConnection.inBackground(() -> {
                        for (int i = 0; i < clients.size(); i++) {
                            try (RawConnection connection = narrow.accept()) {
                                seen.add(connection.head().firstLine());
                                connection.respond("200 OK", "Content-Length: 0", "Connection: close");
                            }
                        }
                        return true;
                    })
                    .get(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS);

            assertThat(seen).hasSameSizeAs(clients);
            for (RawConnection client : clients) {
                assertThat(client.message().statusAndOutcome()).isEqualTo("200");
            }
        }
    }

    @Test
    void aNewClientIsRefusedWhileEveryConnectionIsInUseAndServedOnceOneIsNot() throws Exception {
        try (ProxyFixture fixture = new ProxyFixture(LOOPBACK, 2, new SocketBudget(16, 0))) {
            List<RawConnection> held = hold(fixture, 14);

            for (int i = 0; i < 20; i++) {
                Message refusal = fixture.request("GET /").message();
                assertThat(refusal.statusAndOutcome()).isEqualTo("503 queue-full");
                assertThat(refusal.body()).contains("as many connections");
            }

            fixture.instance.serveWith(14);
            fixture.awake();
            for (RawConnection client : held) {
                assertThat(client.message().statusAndOutcome()).isEqualTo("200");
            }
            Waits.await()
                    .until(() -> fixture.request("GET /")
                            .message()
                            .statusAndOutcome()
                            .equals("200"));
        }
    }

    /** Connections go to the loops in turn, so the new client's own loop has only busy ones. */
    @Test
    void anIdleConnectionOfAnotherLoopGivesWay() throws Exception {
        try (ProxyFixture fixture = new ProxyFixture(LOOPBACK, 4, new SocketBudget(16, 0))) {
            RawConnection idle = fixture.connect();
            hold(fixture, 13);

            fixture.request("GET /");

            fixture.awaitCounts(14, 0);
            idle.expectEnd();
        }
    }

    @Test
    void idleConnectionsGiveWayToThoseThatRequestsOpenToInstances() throws Exception {
        try (ProxyFixture fixture = new ProxyFixture(LOOPBACK, 2, new SocketBudget(16, 0))) {
            RawConnection idle = fixture.connect();
            hold(fixture, 13);

            fixture.awake();

            // Sooner than its time for headers would end it.
            assertThat(RawConnection.inBackground(idle::rest).get(20, TimeUnit.SECONDS))
                    .isEmpty();
        }
    }

    private static List<RawConnection> hold(ProxyFixture fixture, int requests) throws IOException {
        List<RawConnection> held = new ArrayList<>();
        while (held.size() < requests) {
            held.add(fixture.request("GET /"));
        }
        fixture.awaitCounts(requests, 0);
        return held;
    }
}
