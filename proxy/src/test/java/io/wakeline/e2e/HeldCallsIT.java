package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.wakeline.settings.value.Protocol;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the heap of the chart's default pod holds, of calls that state no length. */
@Tag("slow")
class HeldCallsIT {
    private static final int CALLS = 10_000;
    private static final int STREAMS = 1000;

    @RegisterExtension
    static final SharedWakeline WAKELINE =
            new SharedWakeline(run -> run.withJvmFlags("-Xmx154m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));

    private final List<AutoCloseable> connections = new ArrayList<>();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable connection : connections) {
            connection.close();
        }
    }

    private FakeInstance sleeping(String name) throws Exception {
        FakeInstance instance = new FakeInstance(WAKELINE, name, Protocol.H2C, "timeout: 2m", "target: 10000");
        connections.add(instance);
        instance.ready(false);
        return instance;
    }

    private Http2RawConnection connect() throws Exception {
        Http2RawConnection client =
                Http2RawConnection.connect(WAKELINE.running().port());
        connections.add(client);
        return client;
    }

    private static Http2Stream call(Http2RawConnection client, FakeInstance instance) {
        return client.stream(instance.host())
                .begin(
                        "POST /helloworld.Greeter/SayHello",
                        "content-type: application/grpc",
                        "te: trailers",
                        "user-agent: grpc-java-netty/1.79.0",
                        "grpc-accept-encoding: gzip");
    }

    private static void serveAll(FakeInstance instance, String body) throws InterruptedException {
        instance.ready(true);
        for (int i = 0; i < CALLS; i++) {
            RawExchange call = instance.next();
            call.head();
            assertThat(call.rest().body()).isEqualTo(body);
            call.sendHeadOnly("200", "content-length: 0");
        }
    }

    @Test
    void tenThousandSmallGrpcCallsAreHeldAndThenServed() throws Exception {
        FakeInstance instance = sleeping("grpc");
        String body = "m".repeat(200);
        List<Http2Stream> calls = new ArrayList<>();
        while (calls.size() < CALLS) {
            Http2RawConnection client = connect();
            for (int i = 0; i < STREAMS; i++) {
                calls.add(call(client, instance).send(body).end());
            }
        }
        instance.app().awaitCounts(CALLS, 0);

        serveAll(instance, body);
        assertThat(calls).extracting(Http2Stream::expected).containsOnly("200");
    }

    @Test
    void soAreTenThousandChunkedRequests() throws Exception {
        assumeTrue(
                ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                        && unix.getMaxFileDescriptorCount() >= 16_384,
                "It needs a limit of 16,384 open files");
        FakeInstance instance = sleeping("chunked");
        String body = "m".repeat(0xc8);
        List<Client> clients = new ArrayList<>();
        for (int i = 0; i < CALLS; i++) {
            Client client = instance.app().send("POST /call", "Transfer-Encoding: chunked");
            connections.add(client);
            clients.add(client.send("c8\r\n" + body + "\r\n0\r\n\r\n"));
        }
        instance.app().awaitCounts(CALLS, 0);
        assertThat(WAKELINE.running().get("unknown.test", "/").statusAndOutcome())
                .isEqualTo("404 no-route");

        serveAll(instance, body);
        assertThat(clients)
                .extracting(client -> client.response().statusAndOutcome())
                .containsOnly("200");
    }

    @Test
    void callsThatTurnOutLargeAreRefusedWhenTheirMemoryIsUsedUpAndAnotherAppStillHasItsShare() throws Exception {
        FakeInstance instance = sleeping("large");
        String body = "m".repeat(60 * 1024);
        List<Http2Stream> calls = new ArrayList<>();
        for (int connection = 0; connection < 30; connection++) {
            Http2RawConnection client = connect();
            for (int i = 0; i < 100; i++) {
                calls.add(call(client, instance));
            }
        }
        instance.app().awaitCounts(calls.size(), 0);

        // More than the heap. A refused call's window stays shut.
        calls.forEach(call -> call.offer(body, Duration.ZERO));
        Message refusal = calls.get(calls.size() - 1).head();
        assertThat(refusal.header("grpc-message")).startsWith("queue-full: the memory for held requests");
        assertThat(instance.app().status().getInteger("held")).isPositive();

        FakeInstance other = sleeping("other");
        Http2RawConnection client = connect();
        for (int i = 0; i < 10; i++) {
            call(client, other).send(body);
        }
        client.ping();
        other.app().awaitCounts(10, 0);
    }
}
