package io.wakeline.exchange.side;

import io.netty.handler.codec.http.HttpContent;

/** Either end of an exchange, as a sink and a source of body bytes. Used on the exchange's event loop only. */
public interface ExchangeSide {
    /** Takes over a piece of the body. A {@code LastHttpContent} ends it. Nothing need leave before a flush. */
    void send(HttpContent content);

    void flush();

    /** Whether more may be sent. When this turns true again, the side tells its exchange. */
    boolean writable();

    /** Stops or resumes reading from this side. What was already read may still arrive. */
    void reading(boolean on);
}
