package io.wakeline.upstream;

import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.tls.TrustedCas;
import io.wakeline.tls.UpstreamTls;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a pool's connections are verified for. It is part of the pool's key, so they never serve another name or CA. */
record TlsTarget(String name, TrustedCas trusted, UpstreamTls source, Duration handshakeTimeout) {
    /** Null for a request that goes in plain text. */
    static @Nullable TlsTarget of(UpstreamSide.Listener listener, UpstreamTls source, Duration handshakeTimeout) {
        String name = listener.tlsName();
        return name == null ? null : new TlsTarget(name, source.trusted(), source, handshakeTimeout);
    }

    /** Whether a pinned connection, which is not found through its pool's key, may carry this request. */
    static boolean suits(@Nullable TlsTarget target, UpstreamSide.Listener listener) {
        return target == null
                ? listener.tlsName() == null
                : target.name().equals(listener.tlsName()) && target.hasCurrentCas();
    }

    boolean hasCurrentCas() {
        return source.trusted() == trusted;
    }
}
