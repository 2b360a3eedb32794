package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** What an instance is asked, and which answers mean that it is ready. */
record ReadinessRule(Protocol protocol, Optional<String> path, List<String> hosts) {
    static final String USER_AGENT = "Wakeline-Probe";

    static ReadinessRule of(Settings settings) {
        return new ReadinessRule(settings.get(Keys.PROTOCOL), settings.get(Keys.READY_PATH), settings.get(Keys.HOSTS));
    }

    /** A gRPC server answers no GET with success, so the path of its standard health check stands for that call. */
    boolean isGrpcHealthCheck() {
        return protocol == Protocol.H2C && target().equals("/grpc.health.v1.Health/Check");
    }

    /** An answer that did not pass, for the log. */
    String describe(int status) {
        if (status == ProbeCall.NO_ANSWER) {
            return protocol == Protocol.H2C
                    ? "it hangs up, or does not speak HTTP/2"
                    : "it hangs up, or does not speak HTTP/1.1 (a gRPC server needs 'protocol: h2c')";
        }
        if (isGrpcHealthCheck()) {
            return "its gRPC health check does not say SERVING";
        }
        return "GET " + target() + (status == ProbeCall.RESET ? " is reset" : " answers " + status);
    }

    /** An app that no host leads to, such as a database, need not speak HTTP. */
    boolean acceptingIsEnough() {
        return path.isEmpty() && hosts.isEmpty();
    }

    boolean passes(int status) {
        return path.isPresent() ? status >= 200 && status < 400 : status != 502 && status != 503;
    }

    String target() {
        return escaped(path.orElse("/"));
    }

    byte[] request(int port) {
        return String.join(
                        "\r\n",
                        "GET " + target() + " HTTP/1.1",
                        "Host: " + host(port),
                        "User-Agent: " + USER_AGENT,
                        "Accept: */*",
                        "Connection: close",
                        "\r\n")
                .getBytes(US_ASCII);
    }

    // An app that checks Host must allow the names that its requests arrive with.
    String host(int port) {
        for (String host : hosts) {
            if (!host.startsWith("*")) {
                return escaped(host);
            }
        }
        return "localhost:" + port;
    }

    private static String escaped(String text) {
        StringBuilder safe = new StringBuilder();
        for (byte next : text.getBytes(UTF_8)) {
            if (next > ' ' && next < 0x7f) {
                safe.append((char) next);
            } else {
                safe.append('%').append(HexFormat.of().withUpperCase().toHexDigits(next));
            }
        }
        return safe.toString();
    }
}
