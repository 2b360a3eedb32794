package io.wakeline.exchange.side;

import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The idle connections to instances that belong to one client's connection. Belongs to that connection's loop. */
public final class PinnedConnections {
    /** {@code user} tells apart those who share the client's connection, and is null if nobody does. */
    public record Pin(
            RevisionQueue queue,
            TrackedInstance instance,
            @Nullable String user,
            PinnedConnection connection) {}

    private static final int MAX_PINS = 8;

    private List<Pin> pins = List.of();
    private boolean closed;

    public boolean isEmpty() {
        return pins.isEmpty();
    }

    public @Nullable Pin find(@Nullable String user, Predicate<RevisionQueue> matches) {
        for (Pin pin : pins) {
            if (Objects.equals(pin.user(), user) && pin.connection().open() && matches.test(pin.queue())) {
                return pin;
            }
        }
        return null;
    }

    public void remove(Pin pin) {
        pins.remove(pin);
    }

    /** Returns false if the client has left. */
    public boolean add(Pin pin) {
        if (closed) {
            return false;
        }
        pins = new ArrayList<>(pins);
        pins.removeIf(old -> !old.connection().open());
        if (pins.size() == MAX_PINS) {
            pins.remove(0).connection().close();
        }
        return pins.add(pin);
    }

    /** The client's connection has ended. */
    public void close() {
        closed = true;
        pins.forEach(pin -> pin.connection().close());
        pins = List.of();
    }
}
