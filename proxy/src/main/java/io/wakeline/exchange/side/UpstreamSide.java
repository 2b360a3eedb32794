package io.wakeline.exchange.side;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpResponse;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import org.jspecify.annotations.Nullable;

/** The instance's end of one exchange. */
public interface UpstreamSide extends ExchangeSide {
    /** The events of one attempt, on the exchange's event loop, until it is released or abandoned. */
    interface Listener extends ConnectListener {
        /** Whether the exchange still wants the connection that is being opened. */
        boolean waiting();

        RequestHead request();

        ConnectionReuse reuse();

        /** The name that the instance's certificate must have, or null if the request goes in plain text. */
        @Nullable
        String tlsName();

        /** Whether the request goes over HTTP/2, until {@link #needsHttp1}. */
        boolean wantsHttp2();

        /** Offers a {@link ConnectionReuse#PINNED} connection after its request. False has it closed. */
        boolean keeps(PinnedConnection connection);

        void connected(UpstreamSide upstream);

        /** Follows a {@link #connected} that came later than the dial. */
        void flush();

        /** The request cannot go over HTTP/2, and nothing was sent. */
        void needsHttp1();

        void interim(HttpResponse head);

        void response(HttpResponse head);

        void content(HttpContent content);

        /** See {@link ClientSide#spliceTarget}. */
        @Nullable
        Channel spliceTarget();

        /** No more has arrived for now. */
        void readComplete();

        void writable();

        /**
         * The connection failed or closed before both messages were complete.
         *
         * @param answered whether any byte of a response had arrived
         * @param cause for the log. It may quote the app
         */
        void failed(boolean answered, String cause);

        /** The instance says that it did not process the request. */
        void refused();

        /** What waits to be sent to the instance must make room. */
        void overflowed();

        ConnectionInfo origin();
    }

    /** Sends the head. The side adds its own framing. */
    void start(OutboundHead outbound);

    /** Whether to keep a copy of this much body: the instance may yet refuse it unprocessed, and there is memory. */
    boolean mayReplay(int bytes);

    /** Whether the instance will go on reading the request once its response has ended. */
    boolean outlastsResponse();

    /** Lets go. Unless both messages were complete, the instance sees the exchange break off. */
    void release();
}
