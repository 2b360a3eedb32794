package io.wakeline.exchange.side;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.wakeline.exchange.head.ConnectionInfo;
import org.jspecify.annotations.Nullable;

/** The client's end of one exchange. */
public interface ClientSide extends ExchangeSide {
    ConnectionInfo origin();

    DeadlineTimer timer();

    PinnedConnections pins();

    /** Sends a 1xx response, if the protocol allows one. */
    void interim(HttpResponse head);

    /** Starts the final response. The side adds its own framing. */
    void respond(HttpResponse head);

    /**
     * Breaks off so that the response cannot be taken for complete.
     *
     * @param grpcStatus for a gRPC call, trailers that say the same, if the protocol is gRPC's own
     */
    void cut(@Nullable HttpHeaders grpcStatus);

    /**
     * The client's socket, for body that has arrived and is written to it at once, just as it is. Null if the body
     * needs frames or encryption, or if earlier bytes still wait.
     */
    default @Nullable Channel spliceTarget() {
        return null;
    }

    /** Whether the request has a connection to itself. */
    boolean ownsSocket();

    /** Whether that connection would be left out of the limit on sockets while the request is held. */
    default boolean hasSpareSocket() {
        return false;
    }

    /** The exchange is over and wants no more events. It is the last call. */
    void ended();
}
