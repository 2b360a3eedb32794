package io.wakeline.loadtest.memory;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The bytes that a client sends on a new connection, to ask for a page as a browser does. */
final class BrowserRequests {
    private static final String HOST = "held.localhost";
    private static final String PATH = "/reports/weekly?page=2";
    private static final Map<String, String> FIELDS = new TreeMap<>(Map.of(
            "user-agent", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
            "accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "accept-encoding", "gzip, deflate, br, zstd",
            "accept-language", "en-US,en;q=0.5",
            "cookie", "session=" + "5f".repeat(32)));

    private static final int HEADERS = 1;
    private static final int SETTINGS = 4;
    private static final int END_STREAM_AND_HEADERS = 0x5;

    private BrowserRequests() {}

    static byte[] http1() {
        StringBuilder head = new StringBuilder("GET " + PATH + " HTTP/1.1\r\nhost: " + HOST + "\r\n");
        FIELDS.forEach((name, value) -> head.append(name + ": " + value + "\r\n"));
        return (head + "\r\n").getBytes(US_ASCII);
    }

    /** No field is indexed, so the streams share nothing in the server: the most costly case. */
    static byte[] http2(int streams) {
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        Map.of(":method", "GET", ":scheme", "http", ":authority", HOST, ":path", PATH)
                .forEach((name, value) -> literal(block, name, value));
        FIELDS.forEach((name, value) -> literal(block, name, value));

        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII));
        out.writeBytes(frame(SETTINGS, 0, 0, new byte[0]));
        for (int i = 0; i < streams; i++) {
            out.writeBytes(frame(HEADERS, END_STREAM_AND_HEADERS, 2 * i + 1, block.toByteArray()));
        }
        return out.toByteArray();
    }

    /** To be sent once the server's settings have come. */
    static byte[] settingsAcknowledgement() {
        return frame(SETTINGS, 1, 0, new byte[0]);
    }

    /** RFC 7541, 6.2.2, for texts shorter than 127 bytes. */
    private static void literal(ByteArrayOutputStream block, String name, String value) {
        block.write(0);
        for (String text : List.of(name, value)) {
            block.write(text.length());
            block.writeBytes(text.getBytes(US_ASCII));
        }
    }

    private static byte[] frame(int type, int flags, int stream, byte[] payload) {
        return ByteBuffer.allocate(9 + payload.length)
                .putInt(payload.length << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .put(payload)
                .array();
    }
}
