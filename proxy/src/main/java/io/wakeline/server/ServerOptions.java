package io.wakeline.server;

import io.wakeline.admin.AdminToken;
import io.wakeline.listen.client.TrustedProxies;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** What the flags of a command that serves traffic ask for. */
public record ServerOptions(
        InetSocketAddress listen,
        Optional<Tls> tls,
        Optional<Path> upstreamCa,
        InetSocketAddress admin,
        AdminToken adminToken,
        int threads,
        TrustedProxies trustedProxies,
        Duration drainTimeout,
        Duration warmUp,
        String accessLog) {
    /** The TLS port, and the folder of its certificates. */
    public record Tls(InetSocketAddress listen, Path certificates) {}
}
