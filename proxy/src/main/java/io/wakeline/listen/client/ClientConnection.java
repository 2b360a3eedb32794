package io.wakeline.listen.client;

/** A client's connection, as its listener sees it. Called on the connection's event loop. */
public interface ClientConnection {
    /** Closes as soon as no request is under way. */
    void drain();

    /** Closes now and returns true, if no request is under way or has been since this time. */
    boolean shed(long ifIdleSince);
}
