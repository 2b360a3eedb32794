package io.wakeline.hold;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request's place at one gate. Its fields belong to that gate's lock. */
public final class QueueEntry {
    /** The request behind a ticket. */
    @FunctionalInterface
    public interface Holder {
        /** Ends a wait. Called on any thread, outside the lock, and maybe after the holder has left. */
        void decided(QueueEntry entry, AdmissionResult admission);

        /** The request in words, for an operator who asks what woke a revision. Called on its own thread. */
        default String describe() {
            return "";
        }
    }

    enum Place {
        OUTSIDE,
        HELD,
        GRANTED
    }

    final Holder holder;
    final int bytes;
    final int headBytes;
    private final boolean ownsSocket;
    private boolean onSpareSocket;

    /** What its body takes until an instance has it, in any place. */
    int bodyBytes;

    Place place = Place.OUTSIDE;
    /** Whether it is left out of the counts that keep a revision awake. */
    boolean ignored;

    /** Whether its instance may be removed under it. */
    boolean expendable;

    /** That of the route table that led it here. */
    long routeVersion = Long.MAX_VALUE;

    long number;
    long arrived;

    @Nullable
    TrackedInstance tracked;

    @Nullable
    TrackedInstance preferred;

    @Nullable
    QueueEntry ahead;

    @Nullable
    QueueEntry behind;

    /** Makes a ticket for a request that takes {@code bytes} of memory while it is held, beside its body. */
    public QueueEntry(Holder holder, boolean ownsSocket, int bytes) {
        this(holder, ownsSocket, bytes, 0);
    }

    /** The same, for a request that keeps {@code headBytes} of that while it is in flight too. */
    public QueueEntry(Holder holder, boolean ownsSocket, int bytes, int headBytes) {
        this.headBytes = headBytes;
        this.ownsSocket = ownsSocket;
        this.holder = holder;
        this.bytes = bytes;
    }

    /** Says, before it enters a gate, whether that revision ignores it. */
    public QueueEntry ignored(boolean isIgnored) {
        ignored = isIgnored;
        return this;
    }

    /** Says, before it enters a gate, that while it is held its connection needs only the memory that it is charged. */
    public QueueEntry onSpareSocket(boolean spare) {
        onSpareSocket = spare;
        return this;
    }

    /** Says, before it enters a gate, which route leads it there. */
    public QueueEntry routedBy(TrafficSplit split) {
        routeVersion = split.routeVersion;
        return this;
    }

    /** Says, before it enters a gate, which instance it is to get if that has room. */
    public void prefer(@Nullable TrackedInstance instance) {
        preferred = instance;
    }

    public boolean ignored() {
        return ignored;
    }

    int socketsAt(Place at) {
        return switch (at) {
            case OUTSIDE -> 0;
            case HELD -> ownsSocket && !onSpareSocket ? 1 : 0;
            case GRANTED -> ownsSocket ? 2 : 1;
        };
    }

    /** The instance whose slot was granted. */
    public TrackedInstance tracked() {
        return Objects.requireNonNull(tracked);
    }
}
