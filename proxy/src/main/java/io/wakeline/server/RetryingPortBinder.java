package io.wakeline.server;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Binds the ports of a start, and waits for those that a Wakeline which is stopping still has. That one keeps its admin
 * port until its apps have stopped, so whoever has all the ports runs no app twice. One thread uses it.
 */
final class RetryingPortBinder implements Server.PortBinder {
    private static final Logger LOG = LoggerFactory.getLogger(RetryingPortBinder.class);
    private static final Duration PAUSE = Duration.ofMillis(50);

    /** A process that is exiting has its ports for a moment after its last answer. */
    private static final Duration EXIT = Duration.ofSeconds(5);

    private final BooleanSupplier predecessorStopping;
    private final BooleanSupplier cancelled;
    private boolean seen;
    private long lastSeen;

    RetryingPortBinder(BooleanSupplier predecessorStopping, BooleanSupplier cancelled) {
        this.predecessorStopping = predecessorStopping;
        this.cancelled = cancelled;
    }

    @Override
    public InetSocketAddress take(Server.Binder binder, InetSocketAddress address, String flag) throws IOException {
        for (boolean lastTry = false; ; LockSupport.parkNanos(PAUSE.toNanos())) {
            try {
                return Server.bind(binder, address, flag);
            } catch (IOException taken) {
                if (lastTry) {
                    throw taken;
                }
                // It may have exited between the bind and the question.
                lastTry = cancelled.getAsBoolean() || !predecessorLingers();
            }
        }
    }

    private boolean predecessorLingers() {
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
