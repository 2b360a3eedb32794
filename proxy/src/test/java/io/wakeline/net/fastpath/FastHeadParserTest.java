package io.wakeline.net.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.net.HeadLimits;
import io.wakeline.net.http1.Transcript;
import io.wakeline.net.http1.Transcript.Kind;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever arrives, a reader that takes the fast parser for usual heads must give what Netty's parser alone gives. */
class FastHeadParserTest {
    /** For a longer search, raise it with {@code -Dfuzz.rounds}. */
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 20_000);

    /** In each list the first three are plain. */
    private static final List<String> REQUESTS = List.of(
            "POST /a?b HTTP/1.1\r\nHost: h\r\nContent-Length: 12\r\nE: \r\nx-y: 1 2\r\n\r\nhello, world",
            "GET / HTTP/1.1\r\nHost: h\r\n\r\n",
            "HEAD * HTTP/1.1\r\n\r\n",
            "GET / HTTP/1.1\r\nE:\r\nx-y:  1 2\r\n\r\n",
            "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\nT: v\r\n\r\n",
            "POST / HTTP/1.1\r\nContent-Length: 1\r\ncontent-length: 1\r\n\r\nx",
            "POST / HTTP/1.1\r\nContent-Length: 999999999999999999\r\n\r\n",
            "GET / HTTP/1.0\r\nFolded: a\r\n b\r\n\r\n");

    private static final List<String> RESPONSES = List.of(
            "HTTP/1.1 200 All good\r\nContent-Length: 12\r\nE: \r\nx-y: 1 2\r\n\r\nhello, world",
            "HTTP/1.1 304 \r\nContent-Length: 7\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0B\r\nhello world\r\n0\r\n\r\n",
            "HTTP/1.1 204 No Content\r\n\r\n",
            "HTTP/1.1 103 Early Hints\r\nContent-Length: 0\r\n\r\n",
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2;x=y\r\nab\r\n00000001\r\nc\r\n0\r\nT: v\r\n\r\n",
            "HTTP/1.1 200 OK\r\nContent-Length: 1\r\ncontent-length: 1\r\n\r\nx",
            "HTTP/1.1 500 Until the end\r\n\r\n");

    private static final List<String> SPLINTERS = List.of(
            "\r",
            "\n",
            "\r\n",
            " ",
            "\t",
            ":",
            ",",
            "0",
            "9",
            "+",
            ";",
            "f",
            "fffffff",
            "0\r\n\r\n",
            "-",
            "\0",
            "\177",
            "\205",
            "\240",
            "HTTP/1.1",
            "Content-Length: 3\r\n",
            "content-length:0\r\n",
            "Transfer-Encoding: chunked\r\n",
            "TRANSFER-ENCODING: gzip\r\n",
            "Sec-WebSocket-Key1: a\r\nSec-WebSocket-Key2: b\r\n");

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void everyChangeOfOneByte(Kind kind) throws Exception {
        Transcript transcript = new Transcript(kind);
        for (String message : samples(kind).subList(0, 3)) {
            assertThat(transcript.plain(message))
                    .as(message)
                    .isEqualTo(kind != Kind.RESPONSES_TO_HEAD || !message.contains("chunked"));
            for (int at = 0; at < message.length(); at++) {
                String before = message.substring(0, at);
                String next = samples(kind).get(1);
                compare(transcript, before);
                compare(transcript, before + message.substring(at + 1) + next);
                for (char c = 0; c < 256; c++) {
                    compare(transcript, before + c + message.substring(at) + next);
                    compare(transcript, before + c + message.substring(at + 1) + next);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void streamsOfMessagesThatAreDamagedAndCutAtRandom(Kind kind) throws Exception {
        Transcript transcript = new Transcript(kind);
        Random random = new Random(kind.name().hashCode());
        int plain = 0;
        for (int round = 0; round < ROUNDS; round++) {
            StringBuilder stream = new StringBuilder();
            for (int messages = 1 + random.nextInt(4); messages > 0; messages--) {
                stream.append(any(samples(kind), random));
            }
            for (int changes = random.nextInt(4); changes > 0; changes--) {
                int at = random.nextBoolean() ? random.nextInt(stream.length() + 1) : stream.indexOf("\n") + 1;
                stream.replace(at, at + random.nextInt(3), any(SPLINTERS, random));
            }
            String input = stream.toString();
            compare(transcript, input, random.nextBoolean() ? input.length() : 1 + random.nextInt(120));
            plain += transcript.plain(input) ? 1 : 0;
        }
        assertThat(plain).as("streams that begin with a plain head").isBetween(ROUNDS / 10, ROUNDS * 9 / 10);
    }

    @Test
    void headsAroundItsLimits() throws Exception {
        Transcript transcript = new Transcript(Kind.REQUESTS);
        String empty = "GET / HTTP/1.1\r\nA: %s\r\n\r\n";
        for (int over = -2; over <= 2; over++) {
            String large = empty.formatted("v"
                    .repeat(FastHeadParser.MAX_BYTES
                            + over
                            - empty.formatted("").length()));
            String many = "GET / HTTP/1.1\r\n" + "a: b\r\n".repeat(HeadLimits.FIELDS + over) + "\r\n";
            String length = "PUT / HTTP/1.1\r\nContent-Length: " + "9".repeat(18 + over) + "\r\n\r\nx";
            for (String input : List.of(large, many, length)) {
                assertThat(transcript.plain(input)).isEqualTo(over <= 0);
                compare(transcript, input);
            }
        }
    }

    private static void compare(Transcript transcript, String input) throws Exception {
        compare(transcript, input, input.length());
    }

    private static void compare(Transcript transcript, String input, int piece) throws Exception {
        assertThat(transcript.byReader(input, piece))
                .as("%s in pieces of %d", input, piece)
                .isEqualTo(transcript.byNetty(input));
    }

    private static List<String> samples(Kind kind) {
        return kind == Kind.REQUESTS ? REQUESTS : RESPONSES;
    }

    private static String any(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
