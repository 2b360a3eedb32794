package io.wakeline.exchange.head;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.AsciiString;
import io.wakeline.net.fastpath.FastHeadParser;
import io.wakeline.net.fastpath.FlatHeaders;
import io.wakeline.net.fastpath.MessageBuffer;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutboundHeadTest {
    private static final String[] CLAIMS = {
        "x-forwarded-for: 127.0.0.8", "X-Forwarded-Proto: https", "X-Forwarded-Host: outer.test", "Forwarded: by=edge"
    };

    @Test
    void aTrustedProxyIsBelievedAndAddedToTheChain() {
        assertThat(sent(outbound("http", true, CLAIMS)))
                .containsExactly(CLAIMS[1], CLAIMS[2], CLAIMS[3], "X-Forwarded-For: 127.0.0.8, 127.0.0.9");
    }

    @Test
    void aTrustedProxyMayUseTheOtherNamesToo() {
        String[] fields = {"X-Real-IP: 127.0.0.8", "X-Forwarded-Port: 443", "X-Forwarded-Prefix: /app"};

        assertThat(sent(outbound("http", true, fields))).startsWith(fields);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | X-Forwarded-Prefix: /shop    | Accept: */*                    | /shop/api
            true  | x-forwarded-prefix: /shop/   | Accept: */*                    | /shop/api
            true  | X-Forwarded-Prefix: /        | Accept: */*                    | /api
            true  | X-Forwarded-Prefix: /a, /b   | X-Forwarded-Prefix: /c         | /a/b/c/api
            true  | X-Forwarded-Prefix: /shop    | Connection: X-Forwarded-Prefix | /api
            false | X-Forwarded-Prefix: /shop    | X_Forwarded_Prefix: /shop      | /api
            """)
    void onlyATrustedPrefixGoesBeforeTheStrippedOne(boolean trusted, String one, String other, String prefix) {
        OutboundHead outbound = outbound("http", trusted, one, other);
        outbound.strip("/api");

        assertThat(sent(outbound))
                .filteredOn(field -> field.matches("(?i)x.forwarded.prefix.*"))
                .containsExactly("X-Forwarded-Prefix: " + prefix);
    }

    @Test
    void anyOtherPeerIsNot() {
        assertThat(sent(outbound("http", false, CLAIMS)))
                .containsExactly("X-Forwarded-For: 127.0.0.9", "X-Forwarded-Proto: http", "X-Forwarded-Host: app.test");
    }

    @Test
    void aFieldOfOursReplacesTheClientsOnEveryAttemptAndLeavesTheRequestAlone() {
        OutboundHead outbound = outbound("http", false, "Grpc-Timeout: 9S", "Connection: x-hop", "X-Hop: 1");
        HttpHeaders asItCame = outbound.request().headers().copy();

        for (String left : List.of("8000m", "7000m")) {
            outbound.set("grpc-timeout", left);
            assertThat(sent(outbound))
                    .filteredOn(field -> !field.startsWith("X-Forwarded-"))
                    .containsExactly("grpc-timeout: " + left);
        }
        assertThat(outbound.request().headers()).isEqualTo(asItCame);
    }

    @ParameterizedTest
    @CsvSource({
        "https, false, Accept: */*,              true",
        "http,  true,  Accept: */*,              false",
        "http,  true,  X-Forwarded-Proto: HTTPS, true",
        "http,  false, X-Forwarded-Proto: https, false",
        "https, true,  X-Forwarded-Proto: http,  false"
    })
    void itIsSecureIfTheAppIsToldHttps(String scheme, boolean trusted, String field, boolean secure) {
        assertThat(outbound(scheme, trusted, field).secure()).isEqualTo(secure);
    }

    @Test
    void passingLinesOnAsBytesGivesWhatPassingEachFieldDoes() {
        List<String> choices = Stream.concat(
                        Stream.of(CLAIMS),
                        Stream.of(
                                "Connection: close",
                                "Connection: keep-alive",
                                "Connection: Close",
                                "connection: x-hop, Accept",
                                "Close: 1",
                                "X-Hop: 1",
                                "Accept: */*",
                                "Keep-Alive: 5",
                                "Proxy-Connection: a",
                                "TE: trailers",
                                "Upgrade: a",
                                "Authorization: Basic a",
                                "AUTHORIZATION: NTLM a",
                                "Proxy-Authorization: Negotiate a",
                                "X_Real_IP: a",
                                "x.forwarded." + "a".repeat(70) + ": a",
                                "X-Forwarded-Prefix: /a",
                                "Front-End-Https: on",
                                "grpc-timeout: 1S",
                                "Host: app.test"))
                .toList();
        Random random = new Random(1);
        for (int round = 0; round < 10_000; round++) {
            String lines = random.ints(random.nextInt(6), 0, choices.size())
                    .mapToObj(i -> choices.get(i) + "\r\n")
                    .collect(Collectors.joining());
            FlatHeaders flat = (FlatHeaders)
                    FastHeadParser.of(Unpooled.copiedBuffer("GET / HTTP/1.1\r\n" + lines + "\r\n", ISO_8859_1))
                            .request()
                            .headers();
            OutboundHead outbound = outbound("http", random.nextBoolean(), flat);
            outbound.strip(random.nextInt(4) == 0 ? "/b" : null);
            if (random.nextInt(4) == 0) {
                outbound.set("grpc-timeout", "9m");
            }

            MessageBuffer out = MessageBuffer.take();
            outbound.fields(
                    (doubtful, passes) -> flat.writeTo(out, doubtful, passes),
                    (name, value) -> out.append(name + ": " + value + "\r\n"));

            assertThat(out.copy(new UnpooledByteBufAllocator(false, true))
                            .toString(ISO_8859_1)
                            .lines())
                    .as(lines)
                    .isEqualTo(sent(outbound));
            out.recycle();
        }
    }

    private static OutboundHead outbound(String scheme, boolean trusted, String... fields) {
        HttpHeaders headers = new DefaultHttpHeaders();
        for (String field : fields) {
            headers.add(field.split(": ", 2)[0], field.split(": ", 2)[1]);
        }
        return outbound(scheme, trusted, headers);
    }

    private static OutboundHead outbound(String scheme, boolean trusted, HttpHeaders headers) {
        return new OutboundHead(
                new RequestHead(HttpMethod.GET, "/", "app.test", headers, 0, null, 0),
                new ConnectionInfo(
                        InetAddress.getLoopbackAddress(),
                        AsciiString.of("127.0.0.9"),
                        AsciiString.of(scheme),
                        trusted,
                        null),
                false);
    }

    private static List<String> sent(OutboundHead outbound) {
        List<String> fields = new ArrayList<>();
        outbound.fields((name, value) -> fields.add(name + ": " + value));
        return fields;
    }
}
