package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test sends more than would fit, were Wakeline to keep it. */
@Execution(CONCURRENT)
@Tag("slow")
class LittleMemoryIT {
    private static final String LARGE_FIELD = "X-Large: " + "v".repeat(60 * 1024);

    @RegisterExtension
    static final SharedWakeline WAKELINE = new SharedWakeline(
            run -> run.withJvmFlags("-Xmx128m", "-XX:MaxDirectMemorySize=128m", "-XX:+ExitOnOutOfMemoryError"));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGibibyteReachesASleepingAppIntact(boolean chunked) throws Exception {
        App app = WAKELINE.app("upload-" + chunked);
        app.script().block("start");
        Client client = app.send(
                "POST " + GibibyteBody.PATH,
                chunked ? "Transfer-Encoding: chunked" : "Content-Length: " + GibibyteBody.BYTES);
        FutureTask<Long> upload = new FutureTask<>(() -> GibibyteBody.write(client.out(), chunked));
        new Thread(upload).start();
        app.awaitCounts(1, 0);

        app.script().unblock("start");

        assertThat(upload.get(5, TimeUnit.MINUTES)).hasToString(client.finish().header("X-Sum"));
    }

    @Test
    void aGibibyteReachesASlowReaderIntact() throws Exception {
        App app = WAKELINE.app("download");
        try (Client client = app.send("GET " + GibibyteBody.PATH)) {
            Message head = client.head();
            // Unchecked, the app would send several times the memory in this time.
            Waits.await().during(Duration.ofSeconds(2)).until(() -> app.status().getInteger("inFlight") == 1);

            assertThat(GibibyteBody.checksum(head, client.in()))
                    .isEqualTo(GibibyteBody.write(OutputStream.nullOutputStream(), false));
        }
    }

    @Test
    @ResourceLock("heads")
    void theOldestOfManyUnfinishedHeadsAreRefusedAndALargeOneThatComesPromptlyIsServed() throws Exception {
        App app = WAKELINE.app("heads").awake();
        List<Client> slow = new ArrayList<>();
        try {
            for (int i = 0; i < 1500; i++) {
                slow.add(WAKELINE.running().connect().send("GET /x HTTP/1.1\r\n" + LARGE_FIELD + "\r\nX: y\r\n"));
            }

            for (Client oldest : slow.subList(0, 1000)) {
                Message refusal = oldest.response();
                assertThat(refusal.statusAndOutcome()).isEqualTo("408 bad-request");
                assertThat(refusal.body()).contains("memory for unfinished request heads");
            }
            assertThat(app.get("/x", LARGE_FIELD).statusAndOutcome()).isEqualTo("200");
        } finally {
            slow.forEach(Client::close);
        }
    }

    @Test
    @ResourceLock("heads")
    void anIdleConnectionKeepsNothingOfALargeHead() {
        List<Client> idle = new ArrayList<>();
        try {
            for (int i = 0; i < 2200; i++) {
                idle.add(WAKELINE.running().connect().request("GET /", "unknown.test", LARGE_FIELD));
                assertThat(idle.get(i).response().statusAndOutcome()).isEqualTo("404 no-route");
            }
        } finally {
            idle.forEach(Client::close);
        }
    }

    @Test
    @ResourceLock("heads")
    void theNamesInALongConnectionFieldAreNotKeptInFlight() throws Exception {
        App app = WAKELINE.app("hops").awake();
        app.script().block("answer");
        String names = IntStream.range(0, 15_000)
                .mapToObj(i -> Integer.toString(i, 36))
                .collect(Collectors.joining(","));
        List<Client> clients = app.sendMany(120, "GET /x", "Connection: " + names, "X-Script: pass answer");
        app.awaitCounts(0, clients.size());
        app.script().unblock("answer");
        assertThat(clients).map(client -> client.finish().statusAndOutcome()).containsOnly("200");
    }
}
