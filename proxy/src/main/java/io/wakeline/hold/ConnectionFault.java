package io.wakeline.hold;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Why new connections to one port of an instance are of no use, such as a wrong protocol or certificate. It stands until
 * one works, or what it was found with has changed. Thread-safe.
 */
public final class ConnectionFault {
    private record Found(String cause, BooleanSupplier applies) {}

    private volatile @Nullable Found found;
    private volatile boolean breaking;
    private long breakingSince;
    private @Nullable String lastCause;

    ConnectionFault() {}

    /** Returns whether the cause differs from the one before, even if that was cleared, and so is worth logging. */
    public synchronized boolean record(String cause, BooleanSupplier applies) {
        found = new Found(cause, applies);
        boolean differs = !cause.equals(lastCause);
        lastCause = cause;
        return differs;
    }

    /** Notes a handshake that the instance broke off, and returns for how many nanoseconds it has broken off all. */
    public synchronized long brokenOff(long now) {
        if (!breaking) {
            breaking = true;
            breakingSince = now;
        }
        return now - breakingSince;
    }

    /** Only reads while all is well, because each new connection calls it. */
    public void clear() {
        if (found != null || breaking) {
            found = null;
            breaking = false;
        }
    }

    Optional<String> cause() {
        return Optional.ofNullable(found)
                .filter(fault -> fault.applies().getAsBoolean())
                .map(Found::cause);
    }
}
