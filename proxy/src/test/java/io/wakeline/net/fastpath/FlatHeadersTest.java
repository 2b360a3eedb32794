package io.wakeline.net.fastpath;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.AsciiString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Whatever is done to them, flat headers answer as Netty's own do. */
class FlatHeadersTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 20_000) / 10;

    /** Some share their first letter and length, and so their bit. */
    private static final List<String> NAMES =
            List.of("a", "A", "ab", "aB", "ac", "!b", "Connection", "connection", "Connectiom", "x".repeat(65), "x");

    private static final List<String> VALUES = List.of(
            "",
            "1",
            "close",
            "Close",
            "keep-alive",
            "Keep-Alive",
            "te, close",
            "keep-alive, close",
            "a: b",
            "v".repeat(300));

    private final Random random = new Random(1);

    @Test
    void afterAnyChanges() {
        for (int round = 0; round < ROUNDS; round++) {
            HttpHeaders netty = new DefaultHttpHeaders();
            for (int fields = random.nextInt(6); fields > 0; fields--) {
                netty.add(any(NAMES), any(VALUES));
            }
            HttpMessage head = FastHeadParser.of(
                            Unpooled.copiedBuffer("GET / HTTP/1.1\r\n" + lines(netty) + "\r\n", ISO_8859_1))
                    .request();
            for (int changes = 0; changes < 6; changes++) {
                assertAlike(head, netty);
                Consumer<HttpHeaders> change = change(any(NAMES), any(VALUES));
                change.accept(head.headers());
                change.accept(netty);
            }
        }
    }

    @Test
    void fieldsThatWereGivenOutSurviveARemoval() {
        HttpHeaders flat = FastHeadParser.of(
                        Unpooled.copiedBuffer("GET / HTTP/1.1\r\na: 1\r\nb: 2\r\n\r\n", ISO_8859_1))
                .request()
                .headers();
        var first = flat.iteratorCharSequence().next();
        flat.remove("a");
        assertThat(first.getKey() + "=" + first.getValue()).isEqualTo("a=1");
    }

    @Test
    void aLineBreakCannotBeAdded() {
        HttpHeaders flat = FastHeadParser.of(Unpooled.copiedBuffer("GET / HTTP/1.1\r\n\r\n", ISO_8859_1))
                .request()
                .headers();
        assertThatThrownBy(() -> flat.add("a", "1\r\nb: 2")).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> flat.add("b: 2\r\na", "1")).isInstanceOf(IllegalArgumentException.class);
        assertThat(flat.size()).isZero();
    }

    private Consumer<HttpHeaders> change(String name, String value) {
        List<Consumer<HttpHeaders>> changes = List.of(
                headers -> headers.add(name, value),
                headers -> headers.add(name, List.of(value, "\u00e9")),
                headers -> headers.set(AsciiString.of(name), value),
                headers -> headers.setInt(name, value.length()),
                headers -> headers.remove(name),
                headers -> headers.remove(AsciiString.of(name)),
                HttpHeaders::clear);
        return any(changes);
    }

    private static void assertAlike(HttpMessage head, HttpHeaders netty) {
        FlatHeaders flat = (FlatHeaders) head.headers();
        assertThat(answers(flat)).isEqualTo(answers(netty));
        assertThat(KeepAlive.isWanted(head)).as(lines(netty)).isEqualTo(HttpUtil.isKeepAlive(head));

        MessageBuffer out = MessageBuffer.take();
        flat.writeTo(out);
        assertThat(out.copy(new UnpooledByteBufAllocator(false, true)).toString(ISO_8859_1))
                .isEqualTo(lines(netty));
        out.recycle();
    }

    private static List<Object> answers(HttpHeaders headers) {
        List<Object> answers = new ArrayList<>(List.of(
                lines(headers),
                headers.size(),
                headers.isEmpty(),
                new TreeSet<>(headers.names().stream().toList())));
        for (String name : NAMES) {
            answers.addAll(Arrays.asList(
                    headers.get(name),
                    headers.getAll(AsciiString.of(name)),
                    headers.contains(name),
                    headers.contains(name, "close", true),
                    headers.containsValue(name, "close", false),
                    headers.getInt(name, -1)));
        }
        return answers;
    }

    private static String lines(HttpHeaders headers) {
        return headers.entries().stream()
                .map(field -> field.getKey() + ": " + field.getValue() + "\r\n")
                .collect(Collectors.joining());
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
