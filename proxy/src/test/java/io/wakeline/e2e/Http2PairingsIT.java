package io.wakeline.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.netty.handler.codec.http2.Http2Error;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A message arrives as it was sent, whichever protocol carries it in and whichever carries it on. */
@Tag("slow")
@Execution(CONCURRENT)
class Http2PairingsIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource({"HTTP1, HTTP1", "HTTP1, H2C", "H2C, HTTP1", "H2C, H2C"})
    void everyKindOfMessagePasses(Protocol in, Protocol out) throws Exception {
        String name = (in + "-to-" + out).toLowerCase(Locale.ROOT);
        try (FakeInstance instance = new FakeInstance(wakeline, name, out);
                Http2RawConnection connection =
                        Http2RawConnection.connect(wakeline.running().port())) {
            Pairing pairing = new Pairing(in, out, connection, instance);
            pairing.bodiesAndTrailers();
            pairing.largeBodiesOfKnownLength();
            pairing.authorityAndTarget();
            pairing.cookies();
            pairing.answersWithNoBody();
            pairing.interimResponses();
            pairing.anEarlyAnswer();
            pairing.aCutResponse();
            pairing.aCutRequest();
            instance.app().awaitCounts(0, 0);
            assertThat(connection.goAways()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP1", "H2C"})
    void javasClientWhichOffersAnUpgradeIsServedFromAColdStart(Protocol out) throws Exception {
        String name = "java-" + out.name().toLowerCase(Locale.ROOT);
        try (FakeInstance instance =
                new FakeInstance(wakeline, name, out, "hosts: 127.0.0.1", "paths: /" + name, "ready-path: /")) {
            URI uri = URI.create("http://127.0.0.1:" + wakeline.running().port() + "/" + name);
            var response = HttpClient.newHttpClient()
                    .sendAsync(
                            HttpRequest.newBuilder(uri)
                                    .POST(BodyPublishers.ofString("ping"))
                                    .build(),
                            BodyHandlers.ofString());

            RawExchange app = instance.next();
            Message head = app.head();
            assertThat(head.header("upgrade")).isNull();
            assertThat(head.header("http2-settings")).isNull();
            assertThat(app.rest().body()).isEqualTo("ping");
            app.begin("200").send("pong").end();
            assertThat(response.get(Waits.LIMIT.toSeconds(), SECONDS).body()).isEqualTo("pong");
        }
    }

    private record Pairing(Protocol in, Protocol out, Http2RawConnection connection, FakeInstance instance) {
        void bodiesAndTrailers() throws Exception {
            try (RawExchange client = client()) {
                client.begin("POST /a", "te: trailers", "x-twice: 1", "x-twice: 2", "x-empty: ")
                        .send("one");
                RawExchange app = instance.next();
                Message request = app.head();
                assertThat(request.header("te")).isEqualTo("trailers");
                assertThat(request.header("x-twice")).isEqualTo("1, 2");
                assertThat(request.header("x-empty")).isEmpty();
                assertThat(request.header("x-forwarded-for")).isEqualTo("127.0.0.1");
                client.send("two").end("x-sum: 6");
                Message upload = app.rest();
                assertThat(upload.body()).isEqualTo("onetwo");
                assertThat(upload.fields()).containsExactly("x-sum: 6");

                app.begin("201", "x-latin: caf\u00e9");
                Message response = client.head();
                assertThat(response.statusAndOutcome()).isEqualTo("201");
                assertThat(response.header("x-latin")).isEqualTo("caf\u00e9");
                assertThat(response.header("server-timing")).startsWith("wakeline-hold");
                app.send("three").end("x-sum: 5");
                Message download = client.rest();
                assertThat(download.body()).isEqualTo("three");
                assertThat(download.fields()).containsExactly("x-sum: 5");
            }
        }

        void largeBodiesOfKnownLength() throws Exception {
            String body =
                    IntStream.range(0, 400_000).mapToObj(Integer::toString).collect(Collectors.joining());
            String length = "content-length: " + body.length();
            Executor thread = task -> new Thread(task).start();
            try (RawExchange client = client()) {
                var upload = CompletableFuture.runAsync(
                        () -> client.begin("PUT /a", length).send(body).end(), thread);
                RawExchange app = instance.next();
                assertThat(app.head().header("content-length")).isEqualTo("" + body.length());
                assertThat(app.rest().body().equals(body))
                        .as("the upload is intact")
                        .isTrue();
                var download = CompletableFuture.runAsync(
                        () -> app.begin("200", length).send(body).end(), thread);
                assertThat(client.head().header("content-length")).isEqualTo("" + body.length());
                assertThat(client.rest().body().equals(body))
                        .as("the download is intact")
                        .isTrue();
                CompletableFuture.allOf(upload, download).join();
            }
        }

        void authorityAndTarget() throws Exception {
            String authority = instance.host().toUpperCase(Locale.ROOT).replace("TEST", "Test:8080");
            try (RawExchange client = client(authority).sendHeadOnly("GET /a/../b%2f?c=%20")) {
                Message request = instance.serve();
                assertThat(request.firstLine()).startsWith("GET /a/../b%2f?c=%20 ");
                assertThat(request.header(out == Protocol.H2C ? ":authority" : "host"))
                        .isEqualTo(authority);
                assertThat(request.header(out == Protocol.H2C ? "host" : ":authority"))
                        .isNull();
                assertThat(request.header("transfer-encoding")).isNull();
                assertThat(client.head().statusAndOutcome()).isEqualTo("200");
            }
        }

        void cookies() throws Exception {
            String[] cookies = in == Protocol.H2C
                    ? new String[] {"cookie: a=1", "cookie: b=2"}
                    : new String[] {"cookie: a=1; b=2"};
            try (RawExchange client = client().sendHeadOnly("GET /a", cookies)) {
                RawExchange app = instance.next();
                String seen = app.head().header("cookie");
                // Only HTTP/2 may keep them apart (RFC 9113, 8.2.3).
                assertThat(out == Protocol.H2C ? seen.replace(',', ';') : seen).isEqualTo("a=1; b=2");
                app.sendHeadOnly("204", "set-cookie: a=1", "set-cookie: b=2");
                assertThat(client.head().fields()).contains("set-cookie: a=1", "set-cookie: b=2");
            }
        }

        void answersWithNoBody() throws Exception {
            for (String[] exchange : new String[][] {{"HEAD /a", "200"}, {"GET /a", "304"}}) {
                try (RawExchange client = client().sendHeadOnly(exchange[0])) {
                    RawExchange app = instance.next();
                    assertThat(app.head().firstLine()).startsWith(exchange[0]);
                    app.sendHeadOnly(exchange[1], "content-length: 1234");
                    Message response = client.head();
                    assertThat(response.statusAndOutcome()).isEqualTo(exchange[1]);
                    assertThat(response.header("content-length")).isEqualTo("1234");
                    if (client instanceof Http2Stream stream) {
                        assertThat(stream.complete())
                                .as("the head ends the stream")
                                .isTrue();
                    }
                }
            }
        }

        void interimResponses() throws Exception {
            try (RawExchange client = client().begin("POST /a", "expect: 100-continue", "content-length: 2")) {
                RawExchange app = instance.next();
                assertThat(app.head().header("expect")).isEqualTo("100-continue");
                app.begin("100");
                assertThat(client.head().status()).isEqualTo(100);
                client.send("hi").end();
                assertThat(app.rest().body()).isEqualTo("hi");
                app.begin("103", "link: </b>");
                Message hint = client.head();
                assertThat(hint.status()).isEqualTo(103);
                assertThat(hint.header("link")).isEqualTo("</b>");
                app.begin("200", "content-length: 2").send("ok").end();
                assertThat(client.head().statusAndOutcome()).isEqualTo("200");
                assertThat(client.rest().body()).isEqualTo("ok");
            }
        }

        void anEarlyAnswer() throws Exception {
            try (RawExchange client = client().begin("POST /a").send("start")) {
                RawExchange app = instance.next();
                app.head();
                app.begin("413").send("too much").end();
                if (app instanceof Http2Stream stream) {
                    stream.reset(Http2Error.NO_ERROR);
                }
                assertThat(client.head().statusAndOutcome()).isEqualTo("413");
                assertThat(client.rest().body()).isEqualTo("too much");
            }
        }

        void aCutResponse() throws Exception {
            try (RawExchange client = client().sendHeadOnly("GET /a")) {
                try (RawExchange app = instance.next()) {
                    app.head();
                    app.begin("200").send("half");
                    assertThat(client.head().statusAndOutcome()).isEqualTo("200");
                }
                assertThatThrownBy(client::rest).isInstanceOf(UncheckedIOException.class);
            }
        }

        void aCutRequest() throws Exception {
            RawExchange client = client().begin("POST /a").send("half");
            RawExchange app = instance.next();
            app.head();
            client.close();
            assertThatThrownBy(app::rest).isInstanceOf(UncheckedIOException.class);
        }

        private RawExchange client() throws IOException {
            return client(instance.host());
        }

        private RawExchange client(String authority) throws IOException {
            return in == Protocol.H2C
                    ? connection.stream(authority)
                    : new Http1RawExchange(
                            new Socket(
                                    InetAddress.getLoopbackAddress(),
                                    wakeline.running().port()),
                            authority);
        }
    }
}
