package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Http2RawConnection;
import io.wakeline.e2e.Http2Stream;
import io.wakeline.e2e.Message;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** NTLM and Negotiate sign in a connection, so no other client may get it. */
@ExtendWith(LeakCheck.class)
class ConnectionAuthTest {
    private static final String FIRST_LEG = "authorization: NTLM first";
    private static final String LAST_LEG = "authorization: NTLM last";
    private static final String[] CHALLENGE = {"www-authenticate: NTLM challenge", "content-length: 0"};

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    /** Returns the app's end of the connection that has given the challenge. */
    private RawConnection challenged(RawConnection client, String... more) throws IOException {
        client.request("GET /", with(FIRST_LEG, more));
        RawConnection app = fixture.instance.acceptRequest().respond("401 Unauthorized", CHALLENGE);
        assertThat(client.message().status()).isEqualTo(401);
        return app;
    }

    private RawConnection signedIn(RawConnection client, String... more) throws IOException {
        RawConnection app = challenged(client, more);
        servedOn(app, client, with(LAST_LEG, more));
        return app;
    }

    private static void servedOn(RawConnection app, RawConnection client, String... fields) throws IOException {
        client.request("GET /own", fields);
        assertThat(app.serve().firstLine()).startsWith("GET /own");
        client.expect(RawConnection.OK);
    }

    private void servedOnANewConnection(RawConnection client, String... fields) throws IOException {
        client.request("GET /other", fields);
        fixture.instance.acceptRequest().respond("200 OK", "Connection: close", "Content-Length: 0");
        assertThat(client.message().statusAndOutcome()).isEqualTo("200");
    }

    private static String[] with(String field, String... more) {
        return Stream.concat(Stream.of(field), Stream.of(more)).toArray(String[]::new);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Authorization: NTLM abc",
                "Authorization: negotiate abc",
                "Authorization: Kerberos abc",
                "Proxy-Authorization: NTLM abc"
            })
    void aSignedInConnectionServesOnlyItsClientAndClosesWithIt(String credentials) throws Exception {
        RawConnection client = fixture.request("GET /", credentials);
        RawConnection app = fixture.instance.acceptRequest().send(RawConnection.OK);
        client.expect(RawConnection.OK);

        servedOnANewConnection(fixture.connect());
        servedOn(app, client);
        servedOnANewConnection(fixture.connect());
        client.close();
        app.expectEnd();
    }

    @Test
    void credentialsCannotHideBehindOthers() throws Exception {
        fixture.request("GET /", "Authorization: Basic abc", "Authorization: NTLM abc");

        assertThat(fixture.instance.accept().serve().header("Authorization")).isEqualTo("Basic abc");
    }

    @ParameterizedTest
    @ValueSource(strings = {"reuse-connections=true", "reuse-connections=false"})
    void twoHandshakesAtOnceEachKeepTheirConnection(String setting) throws Exception {
        RawConnection first = fixture.set(setting).connect();
        RawConnection second = fixture.connect();
        RawConnection firstApp = challenged(first);
        RawConnection secondApp = challenged(second);

        servedOn(firstApp, first, LAST_LEG);
        servedOn(secondApp, second, LAST_LEG);
    }

    @Test
    void aClientStaysWithItsInstanceUntilThatLeavesTheRotation() throws Exception {
        RawConnection client = fixture.connect();
        RawConnection app = challenged(client);
        RawInstance other = fixture.newInstance();
        fixture.ready(fixture.instance, other);

        for (int i = 0; i < 3; i++) {
            servedOn(app, client, LAST_LEG);
        }
        fixture.ready(other);
        app.expectEnd();
        client.request("GET /");
        other.accept().serve();
        client.expect(RawConnection.OK);
    }

    @Test
    void aClientStaysWithItsRevisionInASplit() throws Exception {
        RawConnection client = fixture.set("weight=50").connect();
        RawConnection app = challenged(client);
        fixture.add("next", "weight=50").ready(fixture.newInstance());

        for (int i = 0; i < 20; i++) {
            servedOn(app, client, LAST_LEG);
        }
    }

    @Test
    @Tag("slow")
    void aSignInOutlastsThePoolsIdleTime() throws Exception {
        RawConnection client = fixture.connect();
        RawConnection app = signedIn(client);
        fixture.request("GET /anonymous");
        fixture.instance.acceptRequest().send(RawConnection.OK).expectEnd();

        servedOn(app, client);
    }

    @Test
    @Tag("slow")
    void anIdleSignInGivesWayAtAnAppThatServesOneConnectionAtATime() throws Exception {
        fixture.instance.serveWith(1);
        fixture.request("GET /", LAST_LEG).expect(RawConnection.OK);

        fixture.request("GET /").expect(RawConnection.OK);
    }

    @Test
    void aRetryOfASignInIsNotSharedEither() throws Exception {
        RawConnection client = fixture.connect();
        RawConnection app = challenged(client);
        client.request("GET /", LAST_LEG);
        app.head();
        app.close();
        RawConnection again = fixture.instance.acceptRequest().send(RawConnection.OK);
        assertThat(client.message().statusAndOutcome()).isEqualTo("200");

        servedOnANewConnection(fixture.connect());
        servedOn(again, client);
    }

    @Test
    void aChallengeThatComesDuringAnUploadKeepsBothConnections() throws Exception {
        String body = "x".repeat(100_000);
        RawConnection client = fixture.request("POST /", FIRST_LEG, "Content-Length: " + body.length());
        RawConnection app = fixture.instance.acceptRequest().respond("401 Unauthorized", CHALLENGE);
        assertThat(client.message().header("Connection")).isNull();
        RawConnection.inBackground(() -> client.send(body).request("GET /own", LAST_LEG));

        assertThat(app.expect(body).serve().firstLine()).startsWith("GET /own");
    }

    @Test
    void behindAProxyAConnectionLastsOnlyForOneClientsHandshake() throws Exception {
        String alice = "X-Forwarded-For: 127.0.0.8";
        RawConnection proxy = fixture.connect();
        RawConnection app = challenged(proxy, alice);

        servedOnANewConnection(proxy, alice);
        servedOnANewConnection(proxy, LAST_LEG, "X-Forwarded-For: 127.0.0.9");
        servedOn(app, proxy, LAST_LEG, alice);
        app.expectEnd();
    }

    @Test
    void behindAProxyARefusalThatIsNoChallengeEndsTheConnection() throws Exception {
        fixture.request("GET /", LAST_LEG, "Via: 1.1 front");

        fixture.instance
                .acceptRequest()
                .respond("401 Unauthorized", "WWW-Authenticate: Negotiate, NTLM", "Content-Length: 0")
                .expectEnd();
    }

    @Test
    void anHttp2ClientCompletesTheHandshakeAndItsOtherStreamsInheritNothing() throws Exception {
        try (Http2RawConnection client = Http2RawConnection.connect(fixture.port())) {
            Http2Stream first = client.stream("app.test").sendHeadOnly("GET /", FIRST_LEG);
            RawConnection app = fixture.instance.acceptRequest().respond("401 Unauthorized", CHALLENGE);
            assertThat(first.expected()).isEqualTo("401");
            Http2Stream anonymous = client.stream("app.test").sendHeadOnly("GET /");
            fixture.instance.accept().serve();
            assertThat(anonymous.expected()).isEqualTo("200");

            Http2Stream last = client.stream("app.test").sendHeadOnly("GET /", LAST_LEG);
            assertThat(app.serve().header("Authorization")).isEqualTo("NTLM last");
            assertThat(last.expected()).isEqualTo("200");
            app.expectEnd();
        }
    }

    @Test
    void anH2cAppsSignedInConnectionCarriesNoOtherClient() throws Exception {
        H2cInstance instance = new H2cInstance(fixture.set("protocol=h2c").instance, Map.of());
        RawConnection client = fixture.request("GET /", FIRST_LEG);
        Http2Stream first = instance.acceptConnection().next().sendHeadOnly("401", CHALLENGE);
        Message challenge = client.message();
        assertThat(challenge.status()).isEqualTo(401);

        fixture.request("GET /anonymous");
        assertThat(instance.acceptConnection().next().head().firstLine()).startsWith("GET /anonymous");
        client.request("GET /", LAST_LEG);
        assertThat(instance.next().connection()).isSameAs(first.connection());
    }
}
