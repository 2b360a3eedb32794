package io.wakeline.server;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Binds the ports of a start, and waits for those that a Wakeline which is stopping still has. That one keeps its admin
 * port until its apps have stopped, so whoever has all the ports runs no app twice. One thread uses it.
 */
public final class PortBinder {
    /** One on Vert.x fails with a {@link CompletionException}. */
    interface Listener {
        InetSocketAddress bind(InetSocketAddress address) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(PortBinder.class);
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** A process that is exiting has its ports for a moment after its last answer. */
    private static final Duration EXIT = Duration.ofSeconds(5);

    private final BooleanSupplier predecessorStopping;
    private final BooleanSupplier cancelled;
    private boolean seen;
    private long lastSeen;

    PortBinder(BooleanSupplier predecessorStopping, BooleanSupplier cancelled) {
        this.predecessorStopping = predecessorStopping;
        this.cancelled = cancelled;
    }

    public static String show(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(NetUtil.toAddressString(address.getAddress()), address.getPort());
    }

    /** Binds an address that a flag gave, or fails with a message that names the flag. */
    InetSocketAddress bind(Listener listener, InetSocketAddress address, String flag) throws IOException {
        for (boolean lastTry = false; ; LockSupport.parkNanos(PAUSE.toNanos())) {
            try {
                return listener.bind(address);
            } catch (IOException | CompletionException taken) {
                if (lastTry) {
                    String cause = String.valueOf(taken.getMessage()).replaceFirst(".*: ", "");
                    String message = "cannot listen on %s: %s. Choose another with %s.";
                    throw new IOException(
                            message.formatted(show(address), cause.toLowerCase(Locale.ROOT), flag), taken);
                }
                // It may have exited between the bind and the question.
                lastTry = cancelled.getAsBoolean() || !predecessorHoldsPorts();
            }
        }
    }

    private boolean predecessorHoldsPorts() {
        if (predecessorStopping.getAsBoolean()) {
            if (!seen) {
                LOG.info("Waiting for the Wakeline that is stopping on these ports");
            }
            seen = true;
            lastSeen = System.nanoTime();
        }
        return seen && System.nanoTime() - lastSeen < EXIT.toNanos();
    }
}
