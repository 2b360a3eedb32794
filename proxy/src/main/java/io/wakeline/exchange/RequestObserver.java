package io.wakeline.exchange;

import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.reply.Outcome;
import java.util.function.Consumer;

/** Follows single requests, for a log or a trace. Called on their event loops, and must not block. */
public interface RequestObserver {
    /** Sees a request arrive, and may set headers for the app. Returns the callback for its end. */
    Consumer<CompletedRequest> follow(OutboundHead outbound);

    /** Sees a TCP connection arrive at an address. Returns the callback for its end. */
    default Consumer<CompletedRequest> followTcp(ConnectionInfo origin, String address) {
        return completed -> {};
    }

    /** Sees the end of one whose head was never understood. */
    default void refused(ConnectionInfo origin, Outcome outcome, int status) {}

    /** Passes on what is still waiting, if that is quick. */
    void close();
}
