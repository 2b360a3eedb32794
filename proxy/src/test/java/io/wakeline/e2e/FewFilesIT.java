package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** More clients than Wakeline may open files. The tests take turns, because each uses up the same sockets. */
@Execution(CONCURRENT)
@Tag("slow")
class FewFilesIT {
    private static final int FILES = 256;

    @RegisterExtension
    static final SharedWakeline WAKELINE = new SharedWakeline(run -> run.withOpenFiles(FILES));

    private static App other;

    private final List<Client> clients = new ArrayList<>();

    @BeforeAll
    static void addTheOtherApp() throws IOException {
        other = WAKELINE.app("other").awake();
    }

    @AfterEach
    void leave() {
        clients.forEach(Client::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "GET /x HTTP/1.1\r\nHost: oth"})
    @ResourceLock("sockets")
    void clientsThatAreSilentOrSlowWithTheirHeadersGiveWay(String sent) throws Exception {
        other.script().block("work");
        Client running = other.send("GET /x", "X-Script: pass work");
        other.awaitCounts(0, 1);
        for (int i = 0; i < 3 * FILES; i++) {
            clients.add(WAKELINE.running().connect().send(sent));
        }

        for (int i = 0; i < 20; i++) {
            assertThat(other.get("/x").statusAndOutcome()).isEqualTo("200");
        }
        assertThat(WAKELINE.running().log()).doesNotContain("open files");
        other.script().unblock("work");
        assertThat(running.finish().statusAndOutcome()).isEqualTo("200");
    }

    /** At the barrier {@code start} its requests are held, and at {@code work} they hang at the instance. */
    @ParameterizedTest
    @ValueSource(strings = {"start", "work"})
    @ResourceLock("sockets")
    void oneAppsRequestsLeaveAnotherItsShare(String barrier) throws Exception {
        App greedy = WAKELINE.app("stuck-at-" + barrier);
        if (barrier.equals("work")) {
            greedy.awake();
        }
        greedy.script().block(barrier);

        // One at a time, and the refused go away: this is about requests, and not about idle connections.
        int refused = 0;
        while (refused < 20) {
            Client client = greedy.send("GET /x", "X-Script: pass work");
            await().pollInterval(Duration.ofMillis(1))
                    .until(() -> client.hasAnswer() || taken(greedy) > clients.size());
            if (client.hasAnswer()) {
                Message refusal = client.finish();
                assertThat(refusal.statusAndOutcome()).isEqualTo("503 queue-full");
                assertThat(refusal.body()).contains("share of connections");
                refused++;
            } else {
                clients.add(client);
            }
        }

        assertThat(clients).hasSizeBetween(FILES / 8, FILES);
        other.script().block("work");
        List<Client> together = other.sendMany(3, "GET /x", "X-Script: pass work");
        other.awaitCounts(0, 3);
        other.script().unblock("work");
        greedy.script().unblock(barrier);
        assertThat(together)
                .allSatisfy(
                        client -> assertThat(client.finish().statusAndOutcome()).isEqualTo("200"));
        assertThat(clients)
                .allSatisfy(
                        client -> assertThat(client.finish().statusAndOutcome()).isEqualTo("200"));
    }

    private static int taken(App app) {
        JsonObject status = app.status();
        return status.getInteger("held") + status.getInteger("inFlight");
    }
}
