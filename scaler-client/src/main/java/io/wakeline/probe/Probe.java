package io.wakeline.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What to ask of an address.
 *
 * @param target for HTTP the escaped path and query; for gRPC the service, or empty for the whole server
 * @param headers all of them, Host included
 * @param drain whether to read on for a second after the result is known. Closing with bytes unread resets the
 *     connection, which many apps log with a stack trace.
 * @param serverName for HTTPS the name to ask for in the handshake (SNI), or null to send none
 * @param bodyLimit how many bytes of the body of a 200 to wait for; with 0 the head is the answer
 */
public record Probe(
        Kind kind,
        String target,
        List<Map.Entry<String, String>> headers,
        boolean drain,
        @Nullable String serverName,
        int bodyLimit) {
    public static final Probe CONNECT = new Probe(Kind.TCP, "", List.of(), false);
    public static final String GRPC_HEALTH_PATH = "/grpc.health.v1.Health/Check";

    /** The protocol. The HTTP ones send a GET. */
    public enum Kind {
        TCP,
        HTTP,
        /** HTTP/1.1, trusting any certificate. */
        HTTPS,
        /** HTTP/2 with prior knowledge. */
        H2C,
        GRPC_HEALTH
    }

    public Probe(Kind kind, String target, List<Map.Entry<String, String>> headers, boolean drain) {
        this(kind, target, headers, drain, null, 0);
    }

    public Probe withServerName(@Nullable String name) {
        return new Probe(kind, target, headers, drain, name, bodyLimit);
    }

    public Probe withBodyLimit(int bytes) {
        return new Probe(kind, target, headers, drain, serverName, bytes);
    }

    /** Percent-encodes whatever matches {@code unsafe}. */
    public static String escape(String text, Pattern unsafe) {
        HexFormat escapes = HexFormat.of().withPrefix("%").withUpperCase();
        return unsafe.matcher(text)
                .replaceAll(found -> escapes.formatHex(found.group().getBytes(UTF_8)));
    }
}
