package io.wakeline.scaler.source;

import io.wakeline.app.BusyAnswer;
import io.wakeline.scaler.decide.KeptInstance;
import io.wakeline.sync.DrainOrder;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What one instance's busy check has said, and when to ask it again. Belongs to the scheduler. */
final class InstanceBusyState {
    /** Just under a round, so that each round asks. */
    private static final long SHORTEST_INTERVAL = 900_000_000;

    private static final long LONGEST_INTERVAL = 10_000_000_000L;

    /** One that has just been removed can look ready for a moment, and its port is closed. */
    private static final long WARN_AFTER = 30_000_000_000L;

    /** By the reports that confirmed the drain in this round. */
    boolean hasRequests;

    private final long firstSeen;
    private boolean ready;

    /** Whether it has been ready or busy, and so may have work. */
    private boolean started;

    private boolean warned;

    /** Since when the answer has been of the same state, or has been awaited. Empty while none is wanted. */
    private OptionalLong since = OptionalLong.empty();

    private @Nullable BusyAnswer answer;
    private long lastBegan;
    private boolean underWay;
    private boolean unwanted;

    /** The drain that has it out of rotation everywhere, with no request. */
    private @Nullable DrainOrder quietUnder;

    /** Whether it has been quiet ever since the latest check began. */
    private boolean beganQuiet;

    /** The same for the check that gave the answer. */
    private boolean answeredQuiet;

    InstanceBusyState(long now) {
        firstSeen = now;
    }

    void setReady(boolean next) {
        ready = next;
        started |= next;
    }

    void setQuietUnder(@Nullable DrainOrder drain) {
        if (!Objects.equals(drain, quietUnder)) {
            quietUnder = drain;
            beganQuiet = false;
            answeredQuiet = false;
        }
    }

    boolean answeredWhileQuiet() {
        return answeredQuiet;
    }

    /** Empty if it counts as idle. */
    Optional<KeptInstance> kept(String id, long progressDeadline, long now) {
        long nanos = now - since.orElse(now);
        if (answer == null) {
            return Optional.of(new KeptInstance(id, KeptInstance.State.UNANSWERED, "", nanos));
        }
        // One that has crashed, or has failed to start, will never say that it is idle.
        boolean failedStart = !started && now - firstSeen >= progressDeadline;
        boolean keeps =
                switch (answer.state()) {
                    case IDLE -> false;
                    case NOT_LISTENING -> ready;
                    case UNKNOWN -> !failedStart;
                    case BUSY -> true;
                };
        KeptInstance.State state =
                answer.state() == BusyAnswer.State.BUSY ? KeptInstance.State.BUSY : KeptInstance.State.UNKNOWN;
        return keeps ? Optional.of(new KeptInstance(id, state, answer.cause(), nanos)) : Optional.empty();
    }

    /** The longer an answer has stood, the more rarely it is asked for: after a tenth of that time. */
    boolean due(long now) {
        if (underWay) {
            return false;
        }
        long interval = Math.min(LONGEST_INTERVAL, Math.max(SHORTEST_INTERVAL, (now - since.orElse(now)) / 10));
        return answer == null || (quietUnder != null && !answeredQuiet) || now - lastBegan >= interval;
    }

    void began(long now) {
        since = OptionalLong.of(since.orElse(now));
        lastBegan = now;
        underWay = true;
        unwanted = false;
        beganQuiet = quietUnder != null;
    }

    /** Returns whether a round should follow at once. */
    boolean answered(BusyAnswer next) {
        underWay = false;
        started |= next.wasReady() || next.state() == BusyAnswer.State.BUSY;
        if (unwanted) {
            return false;
        }
        boolean changed = answer == null || answer.state() != next.state();
        boolean awaited = quietUnder != null && !answeredQuiet;
        if (changed) {
            since = OptionalLong.of(lastBegan);
        }
        answer = next;
        answeredQuiet = beganQuiet;
        return changed || awaited;
    }

    /** True once, when the answer of an instance that is ready has stayed unknown. */
    boolean takeWarning(BusyAnswer given) {
        boolean unknown = given.state() == BusyAnswer.State.UNKNOWN || given.state() == BusyAnswer.State.NOT_LISTENING;
        boolean first = unknown && ready && !unwanted && !warned && lastBegan - since.orElse(lastBegan) >= WARN_AFTER;
        warned |= first;
        return first;
    }

    /** A check under way still has to end before the next begins. */
    void forget() {
        since = OptionalLong.empty();
        answer = null;
        answeredQuiet = false;
        unwanted = true;
    }
}
