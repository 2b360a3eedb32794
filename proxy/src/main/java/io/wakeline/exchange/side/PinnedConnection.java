package io.wakeline.exchange.side;

/** An idle connection to an instance that only one client may use. Its pool may close it at any time. */
public interface PinnedConnection {
    boolean open();

    /** Calls the listener back at once. */
    void resume(UpstreamSide.Listener listener);

    void close();
}
