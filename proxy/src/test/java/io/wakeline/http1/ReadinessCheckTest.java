package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Http2RawConnection;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A load balancer's health check on the traffic port, where one sleeping app claims every host. */
@ExtendWith(LeakCheck.class)
class ReadinessCheckTest {
    private static final String CHECK = "GET /.wakeline/ready";

    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture();

    @Test
    void itIsAnsweredOnEitherProtocolAndCountsForNoApp() throws Exception {
        RawConnection client = fixture.request(CHECK);
        assertThat(client.message().statusAndOutcome()).isEqualTo("200");
        assertThat(client.request("HEAD /.wakeline/ready").head().status()).isEqualTo(200);
        assertThat(client.request(CHECK + "?from=balancer").message().body()).isEqualTo("ready\n");
        try (Http2RawConnection http2 = Http2RawConnection.connect(fixture.port())) {
            assertThat(http2.stream("10.0.0.1").sendHeadOnly(CHECK).expected()).isEqualTo("200");
        }
        fixture.expectNoFurtherOutcome();
        fixture.awaitCounts(0, 0);
    }

    @Test
    void itFailsWhileWakelineIsNotReadyAndFromTheStartOfAStop() throws Exception {
        AtomicBoolean ready = new AtomicBoolean();
        fixture.listener.readyWhile(ready::get);
        assertThat(fixture.request(CHECK).message().status()).isEqualTo(503);

        ready.set(true);
        assertThat(fixture.request(CHECK).message().status()).isEqualTo(200);

        fixture.listener.disableKeepAlive();
        assertThat(fixture.request(CHECK).message().status()).isEqualTo(503);
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET /.wakeline/ready/more", "GET /.wakeline/readyz", "DELETE /.wakeline/ready"})
    void anyOtherRequestIsTheApps(String request) throws Exception {
        fixture.awake().request(request);

        assertThat(fixture.instance.accept().serve().firstLine()).startsWith(request);
    }
}
