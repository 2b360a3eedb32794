package io.wakeline.platform.docker;

import io.vertx.core.net.HostAndPort;
import io.vertx.core.net.SocketAddress;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.util.Map;

/** Where the Engine API is, as {@code DOCKER_HOST} writes it. */
public record EngineAddress(String written, SocketAddress socket) {
    private static final String VARIABLE = "DOCKER_HOST";
    private static final String UNIX = "unix://";
    private static final String TCP = "tcp://";
    private static final int PLAIN_PORT = 2375;

    public static EngineAddress of(Map<String, String> environment) throws ConfigException {
        String given = environment.getOrDefault(VARIABLE, "").strip();
        String text = given.isEmpty() ? UNIX + "/var/run/docker.sock" : given;
        if (text.startsWith(UNIX) && text.length() > UNIX.length()) {
            return new EngineAddress(text, SocketAddress.domainSocketAddress(text.substring(UNIX.length())));
        }
        HostAndPort peer = text.startsWith(TCP)
                ? HostAndPort.parseAuthority(text.substring(TCP.length()).replaceFirst("/$", ""), PLAIN_PORT)
                : null;
        if (peer == null || peer.host().isEmpty()) {
            throw new ConfigException(
                    VARIABLE,
                    ErrorMessages.quote(text)
                            + " is not supported; write unix:///PATH, or tcp://HOST:PORT for a socket proxy");
        }
        if (!environment.getOrDefault("DOCKER_TLS_VERIFY", "").isEmpty()) {
            throw new ConfigException(
                    "DOCKER_TLS_VERIFY", "TLS to the engine is not supported; run Wakeline on the engine's machine");
        }
        return new EngineAddress(text, SocketAddress.inetSocketAddress(peer.port(), peer.host()));
    }

    @Override
    public String toString() {
        return written;
    }
}
