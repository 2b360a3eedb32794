package io.wakeline.platform.kubernetes.api;

import java.util.List;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps fabric8 and its HTTP client from repeating a lost connection, which Wakeline logs once. Their stack traces
 * came to 3,000 lines in an outage of 17 s.
 */
final class ClientLogFilter {
    // Kept in fields, because the JDK forgets a logger that nobody holds, and its filter with it.
    private static final Logger LISTS = Logger.getLogger("io.fabric8.kubernetes.client.informers.impl.cache.Reflector");
    private static final Logger RECONNECTS =
            Logger.getLogger("io.fabric8.kubernetes.client.dsl.internal.AbstractWatchManager");
    private static final Logger CONNECTIONS = Logger.getLogger("io.vertx.core.net.impl.ConnectionBase");
    private static final Logger UNHANDLED = Logger.getLogger("io.vertx.core.impl.ContextImpl");

    private ClientLogFilter() {}

    static void install() {
        LISTS.setFilter(event -> event.getThrown() == null); // Watches logs each such failure once.
        RECONNECTS.setFilter(event -> {
            Throwable failure = event.getThrown();
            if (failure == null) {
                return true;
            }
            event.setThrown(null);
            event.setMessage("A watch has failed, and will be tried again: " + ApiClient.explain(failure));
            return !RateLimitedWriter.neverSent(failure); // The Lease loop logs a server that cannot be reached.
        });
        // A call on that connection fails with the same cause, and an idle one is no loss.
        CONNECTIONS.setFilter(event -> !String.valueOf(event.getMessage()).startsWith("Connection reset"));
        UNHANDLED.setFilter(event -> !endsACallTwice(event.getThrown()));
    }

    /**
     * When a request's write fails, fabric8 8.0 fails the call, and tries to again when no answer comes. That throws,
     * but the caller has the first failure by then.
     */
    private static boolean endsACallTwice(@Nullable Throwable fault) {
        if (!(fault instanceof IllegalStateException)) {
            return false;
        }
        List<String> callers = Stream.of(fault.getStackTrace())
                .map(StackTraceElement::getClassName)
                .toList();
        return callers.indexOf("io.vertx.core.Promise") == 0
                && callers.contains("io.vertx.core.http.impl.HttpClientRequestBase");
    }
}
