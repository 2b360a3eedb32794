package io.wakeline.hold;

import io.wakeline.app.PortRoute;
import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One request's place in one revision's queue. Its fields belong to that queue's lock. */
public final class QueueEntry {
    /** The request that an entry stands for. */
    @FunctionalInterface
    public interface Request {
        /** Ends a wait. Called on any thread, outside the lock, and maybe after the entry was removed. */
        void onAdmission(AdmissionResult admission);

        /** The request in words, for an operator who asks what woke a revision. Called on its own thread. */
        default String describe() {
            return "";
        }
    }

    enum State {
        OUTSIDE,
        HELD,
        GRANTED
    }

    final Request request;
    final int bytes;
    final int headBytes;
    private final boolean ownsSocket;
    private boolean onSpareSocket;

    /** What its body takes until an instance has it, in any state. */
    int bodyBytes;

    State state = State.OUTSIDE;
    /** Whether it matches the revision's {@code ignore-} settings, and so is not counted and never waits for a wake. */
    boolean ignored;

    /** Whether a member of the revision's environment sent it. It is not counted, and waits without waking anything. */
    volatile boolean fromMember;

    private boolean atFallback;

    /** Whether it is held by the {@link EnvironmentGate}. */
    boolean gated;

    /** Whether its instance may be removed under it. */
    boolean excludedFromDrain;

    /** The version of the route table that led it here. */
    long routeVersion = Long.MAX_VALUE;

    long sequence;
    long arrivedAt;

    @Nullable
    TrackedInstance instance;

    @Nullable
    TrackedInstance preferred;

    /** Whether its app or its port keeps clients on their instances. */
    boolean sticky;

    /** The digest of the instance that its cookie names. */
    @Nullable
    String stickyDigest;

    /** Null for an entry that stands for no client. */
    @Nullable
    InetAddress peer;

    /** Of the port that it came to, even if it has gone on to a fallback. Null for a shared port. */
    @Nullable
    PortRoute portRoute;

    @Nullable
    QueueEntry previous;

    @Nullable
    QueueEntry next;

    /** Apart from its body, the request takes {@code bytes} while held and {@code headBytes} in flight. */
    public QueueEntry(Request request, boolean ownsSocket, int bytes, int headBytes) {
        this.headBytes = headBytes;
        this.ownsSocket = ownsSocket;
        this.request = request;
        this.bytes = bytes;
    }

    /** Says, before it is enqueued, that while it is held its connection needs only the memory that it is charged. */
    public QueueEntry onSpareSocket(boolean spare) {
        onSpareSocket = spare;
        return this;
    }

    /** Says, before it is enqueued, its route, the instance to get if that has room, and whether it is ignored. */
    public void route(TrafficSplit split, @Nullable TrackedInstance preferred, boolean ignored) {
        this.routeVersion = split.routeVersion;
        this.preferred = preferred;
        this.ignored = ignored;
        this.sticky = split.instanceCookie() != null
                || (portRoute != null && portRoute.sessionAffinity().isPresent());
    }

    /** Says, before its {@link #route}, who sent it, to which port, and whether it has gone on to a fallback. */
    public void from(InetAddress peer, @Nullable PortRoute portRoute, boolean atFallback) {
        this.atFallback = atFallback;
        this.peer = peer;
        this.portRoute = portRoute;
    }

    /** Says, before it is enqueued, the {@link TrackedInstance#digest} of the instance to get while that has room. */
    public void stickTo(@Nullable String digest) {
        stickyDigest = digest;
    }

    public boolean ignored() {
        return ignored;
    }

    /** Whether it is in the counts that wake a revision and keep it awake. Its own thread may ask. */
    public boolean counted() {
        return !ignored && !fromMember;
    }

    boolean toEntry() {
        return !atFallback
                && portRoute != null
                && portRoute.takeover().isPresent()
                && portRoute.takeover().get().entry();
    }

    int socketsIn(State at) {
        return switch (at) {
            case OUTSIDE -> 0;
            case HELD -> ownsSocket && !onSpareSocket ? 1 : 0;
            case GRANTED -> ownsSocket ? 2 : 1;
        };
    }

    /** The instance whose slot was granted. */
    public TrackedInstance instance() {
        return Objects.requireNonNull(instance);
    }
}
