package io.wakeline.exchange;

import io.wakeline.app.RevisionId;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Times the steps of one request for its observers. */
final class RequestTimings {
    /** For a request that nobody observes. It keeps nothing, and reads no clock. */
    static final RequestTimings NONE = new RequestTimings(() -> 0, List.of());

    private final Clock clock;
    private final List<Consumer<CompletedRequest>> observers;
    private final long arrived;
    private long lastStep;
    private long holdBegan = -1;
    private long connect;
    private long response;
    private String instance = "";

    RequestTimings(Clock clock, List<Consumer<CompletedRequest>> observers) {
        this.clock = clock;
        this.observers = observers;
        this.arrived = clock.nanos();
        this.lastStep = arrived;
    }

    void phaseChanged(RequestPhase left, RequestPhase entered, QueueEntry entry) {
        if (observers.isEmpty()) {
            return;
        }
        long now = clock.nanos();
        connect += left == RequestPhase.CONNECTING ? now - lastStep : 0;
        response += left == RequestPhase.SENT ? now - lastStep : 0;
        holdBegan = entered == RequestPhase.HELD && holdBegan < 0 ? now - arrived : holdBegan;
        instance = entered == RequestPhase.CONNECTING ? entry.instance().id() : instance;
        lastStep = now;
    }

    void ended(@Nullable RevisionQueue queue, Outcome outcome, int status, boolean ignored, long held) {
        if (observers.isEmpty()) {
            return;
        }
        RevisionId revision = queue == null ? null : queue.id().plain();
        long total = lastStep - arrived;
        CompletedRequest completed = new CompletedRequest(
                revision, instance, outcome, status, ignored, total, Math.max(0, holdBegan), held, connect, response);
        observers.forEach(observer -> observer.accept(completed));
    }
}
