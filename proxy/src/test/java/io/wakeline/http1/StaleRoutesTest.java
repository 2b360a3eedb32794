package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An app's revisions change while a request is on its way to one. */
@ExtendWith(LeakCheck.class)
class StaleRoutesTest {
    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @Test
    void aNewRequestGoesToTheRevisionThatRemains() throws Exception {
        fixture.afterLookup(() -> fixture.replace("second", fixture.instance));

        expectServed(fixture.request("POST /", "Content-Length: 0"));
    }

    @Test
    void aHeldRequestMovesOnWhenItsNextRevisionGoesToo() throws Exception {
        RawConnection client = fixture.request("POST /", "Content-Length: 0");
        fixture.awaitCounts(1, 0);
        fixture.letLoopsRun();
        fixture.afterLookup(() -> fixture.replace("third", fixture.instance));

        fixture.replace("second");

        expectServed(client);
    }

    @Test
    void withNoRevisionLeftThereIsNoRoute() throws Exception {
        fixture.afterLookup(fixture::remove);

        assertThat(fixture.request("GET /").message().statusAndOutcome()).isEqualTo("404 no-route");
    }

    @Test
    void aNewRequestDoesNotWaitForARevisionThatHasLostItsTraffic() throws Exception {
        fixture.afterLookup(() -> fixture.add("second", "weight=1").awake());

        expectServed(fixture.request("POST /", "Content-Length: 0"));
    }

    @Test
    void aRepeatedRequestDoesNotWaitForARevisionThatHasLostItsTraffic() throws Exception {
        RawInstance old = fixture.newInstance();
        RawConnection client = fixture.ready(old).request("GET /");
        RawConnection call = old.accept();
        call.message();
        fixture.ready().add("second", "weight=1").awake();

        call.reset();

        expectServed(client);
    }

    @ParameterizedTest
    @CsvSource({
        "Upgrade=websocket,      Upgrade: websocket,      Connection: upgrade",
        "X-Team=red,             X-Team: red,             Connection: X-Team",
        "X-Forwarded-Proto=ftp,  X-Forwarded-Proto: ftp,  Accept: */*"
    })
    void aRequestIsRoutedAgainByTheHeadersThatItCameWith(String match, String field, String other) throws Exception {
        RawConnection client = fixture.set("headers=" + match).request("GET /", field, other);
        fixture.awaitCounts(1, 0);

        fixture.replace("second", fixture.instance);

        expectServed(client);
    }

    @ParameterizedTest
    @CsvSource({
        "Upgrade=websocket,      Upgrade: websocket,      Connection: upgrade",
        "X-Team=red,             X-Team: red,             Connection: X-Team"
    })
    void aMatchThatIsNewSeesTheHeadersThatTheRequestCameWith(String match, String field, String other)
            throws Exception {
        RawConnection client = fixture.request("GET /", field, other);
        fixture.awaitCounts(1, 0);

        fixture.add("second", "weight=1", "headers=" + match).awake();

        expectServed(client);
    }

    @Test
    void aMatchThatIsNewDoesNotSeeTheHeadersThatWakelineAdds() throws Exception {
        RawConnection client = fixture.request("GET /");
        fixture.awaitCounts(1, 0);

        fixture.add("second", "weight=1", "headers=X-Forwarded-Proto=http").awake();

        assertThat(client.message().statusAndOutcome()).isEqualTo("404 no-route");
    }

    @Test
    void aNewRequestDoesNotWaitForARevisionWhoseSuccessorHasOtherHosts() throws Exception {
        fixture.afterLookup(
                () -> fixture.add("second", "hosts=elsewhere.test", "weight=1").awake());

        assertThat(fixture.request("GET /").message().statusAndOutcome()).isEqualTo("404 no-route");
    }

    @Test
    void aRepeatedRequestDoesNotWaitForARevisionThatIsNoLongerPreviewed() throws Exception {
        RawInstance previewed = fixture.newInstance();
        fixture.set("weight=1").awake().add("second", "weight=0", "preview-hosts=app.test");
        RawConnection client = fixture.ready(previewed).request("GET /");
        RawConnection call = previewed.accept();
        call.message();
        fixture.ready().set("weight=0");

        call.reset();

        expectServed(client);
    }

    @Test
    void aRevisionThatHasNeverStartedCannotTakeAwayInheritedHosts() throws Exception {
        fixture.add("second", "hosts=none", "weight=1").awake();
        fixture.add("seventh", "hosts=elsewhere.test");

        expectServed(fixture.request("GET /"));
    }

    private void expectServed(RawConnection client) throws Exception {
        assertThat(fixture.instance.accept().serve().header("X-Forwarded-For")).isEqualTo("127.0.0.1");
        assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        assertThat(fixture.outcome()).isEqualTo("200 served");
        fixture.expectNoFurtherOutcome();
    }
}
