package io.wakeline.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Message;
import io.wakeline.e2e.Waits;
import io.wakeline.http1.HttpsFixture.Accepted;
import java.io.IOException;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What passes over a verified connection, and how it ends. */
@ExtendWith(LeakCheck.class)
class HttpsInstancesTest {
    private static final String[] GRPC = {"Content-Type: application/grpc", "TE: trailers", "Content-Length: 0"};

    @AutoClose
    private final HttpsFixture https = new HttpsFixture();

    private final ProxyFixture proxy = https.proxy;

    HttpsInstancesTest() throws Exception {}

    @Test
    void clientsShareAConnectionThatAskedForTheName() throws Exception {
        RawConnection first = proxy.request("GET /first");
        Accepted instance = https.accept();
        assertThat(((ExtendedSSLSession) instance.tls().getSession()).getRequestedServerNames())
                .containsExactly(new SNIHostName("app.test"));
        instance.app().serve();
        first.expect(RawConnection.OK);

        RawConnection second = proxy.request("GET /second");
        assertThat(instance.app().serve().firstLine()).isEqualTo("GET /second HTTP/1.1");
        second.expect(RawConnection.OK);
    }

    @Test
    void largeBodiesPassBothWaysAndAreNotSpliced() throws Exception {
        byte[] bytes = new byte[1 << 20];
        new Random(1).nextBytes(bytes);
        String body = new String(bytes, ISO_8859_1);
        RawConnection client = proxy.request("POST /", "Content-Length: " + body.length());
        Future<?> upload = RawConnection.inBackground(() -> client.send(body));
        RawConnection app = https.accept().app();
        assertThat(app.message().body().equals(body)).isTrue();
        upload.get();

        app.respond("200 OK", "Content-Length: " + body.length());
        Message head = client.head();
        Future<?> download = RawConnection.inBackground(() -> app.send(body));
        assertThat(client.body(head).body().equals(body)).isTrue();
        download.get();
        assertThat(proxy.spliced()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void closeNotifyEndsABodyWithoutALength(String version) throws Exception {
        RawConnection client = proxy.request("GET /");
        Accepted instance = https.accept(version);
        instance.app().head();
        instance.app().respond("200 OK").send("all of it").halfClose();

        assertThat(client.message().body()).isEqualTo("all of it");
        assertThat(proxy.outcome()).isEqualTo("200 served");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void aBareFinCutsIt(String version) throws Exception {
        RawConnection client = proxy.request("GET /");
        Accepted instance = https.accept(version);
        instance.app().head();
        instance.app().respond("200 OK").send("some of it");
        Message head = client.head();
        instance.tcp().halfClose();

        client.expectCut(head);
        assertThat(proxy.outcome()).isEqualTo("200 stream-cut");
    }

    @Test
    void closeNotifyDoesNotCompleteABodyThatIsShortOfItsLength() throws Exception {
        RawConnection client = proxy.request("GET /");
        RawConnection app = https.accept().app();
        app.head();
        app.respond("200 OK", "Content-Length: 9").send("some");
        Message head = client.head();
        app.halfClose();

        client.expectCut(head);
    }

    @Test
    void aStrayRecordBehindAnAnswerDoesNotReachTheNextClient() throws Exception {
        RawConnection client =
                proxy.connect().send(RawConnection.requestHead("GET /a") + RawConnection.requestHead("GET /b"));
        RawConnection app = https.accept().app();
        app.head();
        Runnable resume = proxy.stallLoop();
        app.send(RawConnection.OK).respond("418 Stray", "Content-Length: 0");
        resume.run();
        client.expect(RawConnection.OK);

        assertThat(https.accept().app().serve().firstLine()).startsWith("GET /b");
        client.expect(RawConnection.OK);
        assertThat(https.problems()).singleElement().asString().contains("sent bytes beyond the end");
    }

    private Accepted tunnel(RawConnection client, String upgrade) throws IOException {
        client.request("GET /chat", "Connection: Upgrade", "Upgrade: " + upgrade);
        Accepted instance = https.accept();
        instance.app().head();
        instance.app().respond("101 Switching Protocols", "Connection: Upgrade", "Upgrade: " + upgrade);
        assertThat(client.head().status()).isEqualTo(101);
        return instance;
    }

    @Test
    void aWebSocketPassesBothWaysAndHalfCloses() throws Exception {
        RawConnection client = proxy.connect();
        Accepted instance = tunnel(client, "websocket");

        client.send("hi").halfClose();
        assertThat(instance.app().rest()).isEqualTo("hi");
        instance.app().send("bye");
        instance.tcp().halfClose();
        assertThat(client.rest()).isEqualTo("bye");
        assertThat(proxy.outcome()).isEqualTo("101 served");
    }

    @Test
    void anotherTunnelNeedsCloseNotify() throws Exception {
        RawConnection client = proxy.connect();
        tunnel(client, "raw").tcp().halfClose();

        client.expectReset();
    }

    @Test
    void aTunnelThatItsClientBreaksOffGetsNoCloseNotify() throws Exception {
        RawConnection client = proxy.connect();
        Accepted instance = tunnel(client, "raw");
        client.reset();

        assertThatThrownBy(instance.app()::rest).isInstanceOf(IOException.class);
    }

    @Test
    void grpcGoesOverHttp2() throws Exception {
        RawConnection client = proxy.request("POST /shop.Cart/Add", GRPC);
        Accepted instance = https.accept(https.valid, tls -> tls.setApplicationProtocols(new String[] {"h2"}));
        BlockingQueue<Http2Stream> streams = new LinkedBlockingQueue<>();
        Http2RawConnection.accept(instance.app().untimedSocket(), Map.of(), streams::add);
        Http2Stream call = streams.poll(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS);

        assertThat(call.head().fields()).contains(":scheme: https", ":path: /shop.Cart/Add");
        call.begin("200").send("reply").end("grpc-status: 0");
        Message answer = client.message();
        assertThat(answer.body()).isEqualTo("reply");
        assertThat(answer.header("grpc-status")).isEqualTo("0");
    }

    @Test
    void grpcFallsBackToHttp1WhereTheAppHasNoOther() throws Exception {
        RawConnection client = proxy.request("POST /shop.Cart/Add", GRPC);
        https.accept().app().expectEnd();

        assertThat(https.accept().app().serve().firstLine()).isEqualTo("POST /shop.Cart/Add HTTP/1.1");
        client.expect(RawConnection.OK);
    }
}
