package io.wakeline.exchange.side;

/** Waits for a new connection to an instance. Called on its own event loop. */
public interface ConnectListener {
    /** It waits for a connection, and {@code cancel} gives that up. */
    void connecting(Runnable cancel);

    /** No byte reached the instance. */
    void notConnected(boolean instanceAtFault);
}
