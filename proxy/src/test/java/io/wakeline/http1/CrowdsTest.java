package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import io.wakeline.e2e.Patience;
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
class CrowdsTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    /** The app is like Python's server: it queues 5 connections, and closes each after one answer. */
    @Test
    void aBurstGetsThroughAnAppWithATinyListenQueue() throws Exception {
        try (Pod narrow = new Pod(LOOPBACK, 5);
                Rig rig = new Rig(LOOPBACK, 2)) {
            List<Peer> clients = new ArrayList<>();
            for (int i = 0; i < 2000; i++) {
                clients.add(rig.request("POST /" + i, "Content-Length: 0"));
            }
            rig.awaitCounts(clients.size(), 0);
            // Unpaced, so that the whole burst dials at once.
            rig.set("target=10000").ready(narrow);

            Set<String> seen = new HashSet<>();
            Peer.meanwhile(() -> {
                        for (int i = 0; i < clients.size(); i++) {
                            try (Peer connection = narrow.accept()) {
                                seen.add(connection.head().firstLine());
                                connection.respond("200 OK", "Content-Length: 0", "Connection: close");
                            }
                        }
                        return true;
                    })
                    .get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS);

            assertThat(seen).hasSameSizeAs(clients);
            for (Peer client : clients) {
                assertThat(client.message().verdict()).isEqualTo("200");
            }
        }
    }

    @Test
    void aNewcomerIsRefusedWhileEveryConnectionIsInUseAndServedOnceOneIsNot() throws Exception {
        try (Rig rig = new Rig(LOOPBACK, 2, new SocketBudget(16))) {
            List<Peer> held = hold(rig, 14);

            for (int i = 0; i < 20; i++) {
                Message refusal = rig.request("GET /").message();
                assertThat(refusal.verdict()).isEqualTo("503 queue-full");
                assertThat(refusal.body()).contains("as many connections");
            }

            rig.pod.serveWith(14);
            rig.awake();
            for (Peer client : held) {
                assertThat(client.message().verdict()).isEqualTo("200");
            }
            Patience.await()
                    .until(() -> rig.request("GET /").message().verdict().equals("200"));
        }
    }

    /** Connections go to the loops in turn, so the newcomer's own loop has only busy ones. */
    @Test
    void anIdleConnectionOfAnotherLoopGivesWay() throws Exception {
        try (Rig rig = new Rig(LOOPBACK, 4, new SocketBudget(16))) {
            Peer idle = rig.connect();
            hold(rig, 13);

            rig.request("GET /");

            rig.awaitCounts(14, 0);
            idle.expectEnd();
        }
    }

    @Test
    void idleConnectionsGiveWayToThoseThatRequestsOpenToInstances() throws Exception {
        try (Rig rig = new Rig(LOOPBACK, 2, new SocketBudget(16))) {
            Peer idle = rig.connect();
            hold(rig, 13);

            rig.awake();

            // Sooner than its time for headers would end it.
            assertThat(Peer.meanwhile(idle::rest).get(20, TimeUnit.SECONDS)).isEmpty();
        }
    }

    private static List<Peer> hold(Rig rig, int requests) throws IOException {
        List<Peer> held = new ArrayList<>();
        while (held.size() < requests) {
            held.add(rig.request("GET /"));
        }
        rig.awaitCounts(requests, 0);
        return held;
    }
}
