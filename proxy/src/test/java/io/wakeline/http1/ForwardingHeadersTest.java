package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The fixture trusts no peer. */
@ExtendWith(LeakCheck.class)
class ForwardingHeadersTest {
    @AutoClose
    private final ProxyFixture fixture = new ProxyFixture().awake();

    @Test
    void aClientCannotSpeakForAProxyUnderAnyNameOrSpelling() throws Exception {
        String[] fields = Stream.of(
                        "X-Real-IP",
                        "x-forwarded-port",
                        "X-FORWARDED-PREFIX",
                        "X-Forwarded-Ssl",
                        "X-Forwarded-Client-Cert",
                        "X_Forwarded_For",
                        "X.Real.Ip",
                        "True-Client-IP",
                        "X-Original-URL",
                        "X-Real-Id",
                        "X-Forwarder")
                .map(name -> name + ": claimed")
                .toArray(String[]::new);
        fixture.request("GET /", fields);

        assertThat(fixture.instance.accept().serve().fields())
                .filteredOn(field -> field.endsWith("claimed"))
                .containsExactly("X-Real-Id: claimed", "X-Forwarder: claimed");
    }

    @Test
    void norInItsTrailers() throws Exception {
        fixture.request("POST /", "Transfer-Encoding: chunked")
                .send("0\r\nX-Real-IP: 127.0.0.8\r\nX-Forwarded-For: 127.0.0.8\r\nX-Sum: 1\r\n\r\n");

        fixture.instance.acceptRequest().expect("0\r\nX-Sum: 1\r\n\r\n");
    }
}
