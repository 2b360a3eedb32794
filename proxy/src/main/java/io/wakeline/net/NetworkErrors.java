package io.wakeline.net;

import java.io.IOException;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a peer's or the network's failure, which is routine for a proxy, from a fault in Wakeline. */
public final class NetworkErrors {
    private static final Logger LOG = LoggerFactory.getLogger(NetworkErrors.class);

    private NetworkErrors() {}

    public static String describe(Throwable thrown) {
        return Objects.requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName());
    }

    public static void logUnlessNetwork(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof IOException) {
                return;
            }
        }
        LOG.error("A connection was closed after an internal error", thrown);
    }
}
