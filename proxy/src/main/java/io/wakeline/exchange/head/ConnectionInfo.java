package io.wakeline.exchange.head;

import io.netty.util.AsciiString;
import io.wakeline.app.PortRoute;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection comes from.
 *
 * @param address the peer, as it is written in headers and logs
 * @param trusted whether the peer is a proxy whose forwarding headers are believed
 * @param portRoute where its port leads now; null for a shared port, where the Host decides
 */
public record ConnectionInfo(
        InetAddress peer,
        AsciiString address,
        AsciiString scheme,
        boolean trusted,
        @Nullable Supplier<Optional<PortRoute>> portRoute) {}
