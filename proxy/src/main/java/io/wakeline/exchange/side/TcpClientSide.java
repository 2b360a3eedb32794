package io.wakeline.exchange.side;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.wakeline.exchange.head.ConnectionInfo;

/** The client's end of a connection that is passed on as bytes. Called on its event loop. */
public interface TcpClientSide {
    ConnectionInfo origin();

    /** The address that it has connected to. */
    String localAddress();

    /** Whether, while it is held, its socket needs only the memory that its queue charges. */
    boolean hasSpareSocket();

    void held(boolean held);

    /** Stops reading until there is an instance. */
    void pause();

    /** Passes bytes both ways from now on. It takes over those that the client has {@code sent} so far. */
    void relayTo(Channel instance, ByteBuf sent);

    /** Whether it may be waiting for an answer. */
    boolean spokeLast();

    /** Resets it, and its connection to the instance, unless they are closed. */
    void cut();
}
