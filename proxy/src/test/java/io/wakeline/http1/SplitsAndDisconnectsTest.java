package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.e2e.Message;
import java.io.IOException;
import java.net.SocketException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;

/** However the bytes are split and wherever a side goes, a request ends once and frees all that it took. */
@PropertyDefaults(tries = 100, shrinking = ShrinkingMode.OFF)
@Tag("slow")
class SplitsAndDisconnectsTest {
    /** A message's body, and how it is framed. */
    record Body(int size, boolean chunked, int chunkSize) {
        String text() {
            return "GET / HTTP/1.1\r\n0\r\n\r\n\u00ff".repeat(size / 20 + 1).substring(0, size);
        }

        String after(String start) {
            String text = text();
            if (!chunked) {
                return start + "Content-Length: " + size + "\r\n\r\n" + text;
            }
            StringBuilder wire = new StringBuilder(start + "Transfer-Encoding: chunked\r\n\r\n");
            int step = Math.max(chunkSize, size / 50);
            for (int at = 0; at < size; at += step) {
                wire.append(RawConnection.chunk(text.substring(at, Math.min(size, at + step))));
            }
            return wire + "0\r\nX-Sum: " + size + "\r\n\r\n";
        }

        String asRequest() {
            return after("POST /p HTTP/1.1\r\nHost: app.test\r\n");
        }

        String asResponse() {
            return after("HTTP/1.1 200 OK\r\n");
        }

        void assertArrivedAs(Message message) {
            assertThat(message.body()).isEqualTo(text());
            assertThat(message.header("X-Sum")).isEqualTo(chunked ? String.valueOf(size) : null);
        }
    }

    private static final String SEED = "9112";

    private final WarningCollector warnings = new WarningCollector();
    private ProxyFixture fixture;

    @Provide
    Arbitrary<Body> bodies() {
        Arbitrary<Integer> sizes = Arbitraries.oneOf(
                Arbitraries.integers().between(0, 60), Arbitraries.integers().between(0, 200_000));
        return Combinators.combine(
                        sizes,
                        Arbitraries.of(true, false),
                        Arbitraries.integers().between(1, 3000))
                .as(Body::new);
    }

    @BeforeTry
    void start() {
        fixture = new ProxyFixture();
    }

    @AfterTry
    void nothingIsLeft() throws Exception {
        fixture.close();
    }

    @AfterProperty
    void nothingLeaked() throws Exception {
        try {
            assertThat(warnings.found()).isEmpty();
        } finally {
            warnings.close();
        }
    }

    @Property(seed = SEED)
    void pipelinedMessagesArriveWholeHoweverTheyAreSplit(
            @ForAll @Size(min = 1, max = 3) List<@From("bodies") Body> bodies,
            @ForAll boolean asleep,
            @ForAll boolean halfClose,
            @ForAll long splits)
            throws Exception {
        RawConnection client = (asleep ? fixture : fixture.awake()).connect();
        Future<RawConnection> sending = RawConnection.inBackground(() -> {
            trickle(client, bodies.stream().map(Body::asRequest).collect(Collectors.joining()), splits);
            return halfClose ? client.halfClose() : client;
        });
        if (asleep) {
            fixture.awaitCounts(1, 0);
        }
        RawConnection app = fixture.awake().instance.accept();

        for (Body body : bodies) {
            body.assertArrivedAs(app.message());
            Future<RawConnection> answering =
                    RawConnection.inBackground(() -> trickle(app, body.asResponse(), splits + 1));
            body.assertArrivedAs(client.message());
            answering.get();
            assertThat(fixture.outcome()).isEqualTo("200 served");
        }
        sending.get();
        fixture.expectNoFurtherOutcome();
    }

    @Property(seed = SEED)
    void aRequestThatItsClientCutsNeverLooksComplete(
            @ForAll("bodies") Body body, @ForAll boolean asleep, @ForAll boolean reset, @ForAll long splits)
            throws Exception {
        String request = body.asRequest();
        int sent = place(request, new Random(splits));
        // Behind more than this of a held body, a client's leaving does not show.
        sent = asleep ? Math.min(sent, 60_000) : sent;
        boolean headSent = sent >= request.indexOf("\r\n\r\n") + 4;
        RawConnection client = trickle(
                (asleep ? fixture : fixture.awake()).connect(), request.substring(0, Math.min(sent, 1000)), splits);
        RawConnection app = headSent && !asleep ? fixture.instance.accept() : null;
        Message head = app == null ? null : app.head();
        Future<?> reading = RawConnection.inBackground(() -> {
            if (app != null) {
                app.expectCut(head);
            }
            return true;
        });
        trickle(client, request.substring(Math.min(sent, 1000), sent), splits);
        fixture.awaitCounts(headSent && asleep ? 1 : 0, app == null ? 0 : 1);

        leave(client, reset);
        reading.get();
        if (headSent) {
            assertThat(fixture.outcome()).isEqualTo("0 client-left");
        }
        fixture.expectNoFurtherOutcome();
    }

    @Property(seed = SEED)
    void aResponseThatItsAppCutsNeverLooksComplete(
            @ForAll("bodies") Body body, @ForAll boolean reset, @ForAll long splits) throws Exception {
        String response = body.asResponse();
        RawConnection client = fixture.awake().request("POST /");
        RawConnection app = fixture.instance.acceptRequest();
        Future<RawConnection> answering = RawConnection.inBackground(() ->
                leave(trickle(app, response.substring(0, place(response, new Random(splits))), splits), reset));

        Message head = client.head();
        if (head.status() == 200) {
            client.expectCut(head);
        }
        answering.get();
        assertThat(fixture.outcome()).isEqualTo(head.status() == 200 ? "200 stream-cut" : "502 upstream-failed");
        fixture.expectNoFurtherOutcome();
    }

    @Property(seed = SEED)
    void eitherSideMayGoWhileBothAreSending(
            @ForAll("bodies") Body body,
            @ForAll boolean tunnel,
            @ForAll boolean clientGoes,
            @ForAll boolean reset,
            @ForAll long splits)
            throws Exception {
        // Each body is far longer than what is sent, so only the side that goes can end the exchange.
        String length = "Content-Length: 5000000000";
        RawConnection client = tunnel
                ? fixture.awake().request("GET /", "Upgrade: x", "Connection: Upgrade")
                : fixture.awake().request("POST /", length);
        RawConnection app = fixture.instance
                .acceptRequest()
                .respond(tunnel ? "101 Switching" : "200 OK", tunnel ? "Upgrade: x" : length);
        client.head();
        RawConnection staying = clientGoes ? app : client;
        Future<RawConnection> sending = RawConnection.inBackground(() -> {
            while (true) {
                trickle(staying, body.text() + ".", splits);
            }
        });

        leave(trickle(clientGoes ? client : app, body.text().substring(0, body.size() / 4), splits), reset);
        assertThat(fixture.outcome()).matches("(101|200) (served|client-left|stream-cut)");
        fixture.awaitCounts(0, 0);
        fixture.expectNoFurtherOutcome();
        staying.close();
        assertThatThrownBy(sending::get).hasCauseInstanceOf(SocketException.class);
    }

    /** A place before the end. Most bytes are body, so the head and the last chunk get a third of the cases each. */
    private static int place(String wire, Random random) {
        int near = random.nextInt(Math.min(wire.length(), 80));
        return switch (random.nextInt(3)) {
            case 0 -> near;
            case 1 -> wire.length() - 1 - near / 4;
            default -> random.nextInt(wire.length());
        };
    }

    /** Sends in pieces, and lets the proxy read between them so that the kernel does not join them again. */
    private RawConnection trickle(RawConnection from, String wire, long seed) throws IOException {
        Random random = new Random(seed);
        SortedSet<Integer> ends = new TreeSet<>(Set.of(wire.length()));
        for (int i = wire.isEmpty() ? 0 : random.nextInt(12); i > 0; i--) {
            ends.add(place(wire, random));
        }
        int at = 0;
        for (int end : ends) {
            from.send(wire.substring(at, end));
            fixture.letLoopsRun();
            at = end;
        }
        return from;
    }

    private static RawConnection leave(RawConnection connection, boolean reset) throws IOException {
        if (reset) {
            connection.reset();
        } else {
            connection.close();
        }
        return connection;
    }
}
