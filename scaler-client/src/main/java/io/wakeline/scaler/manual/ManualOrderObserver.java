package io.wakeline.scaler.manual;

import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.OrderedStop;
import io.wakeline.scaler.source.RevisionObserver;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.Keys;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes one revision's order, and its {@code awake-until}, into facts. Belongs to the scheduler. */
public final class ManualOrderObserver {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss z", Locale.ENGLISH);

    private final RevisionObserver observer;
    private final BooleanSupplier hasTraffic;
    private @Nullable ManualOrder pending;
    private Optional<String> awake = Optional.empty();
    private long since;
    /** Whether the counts now cover only time since the order. */
    private boolean counting;

    /** Whether a request has arrived since the order, and before any stop. */
    private boolean requested;
    /** Whether it has been at zero since the order. */
    private boolean stopped;

    private boolean evicted;
    /** Whether a restart has forgotten its failures since it stopped. */
    private boolean forgiven;
    /** Requests to the platform to end a back-off, for it or its needs, that have no answer yet. */
    private int retries;

    public ManualOrderObserver(RevisionObserver observer, BooleanSupplier hasTraffic) {
        this.observer = observer;
        this.hasTraffic = hasTraffic;
    }

    /** A wake can follow a stop before any round has seen it. */
    public void update(Workload next) {
        stopped |= !next.started() && observer.workload().started();
    }

    /** Takes in a round, and returns the order in words if it is new. */
    public Optional<String> observe(
            Optional<ManualOrder> inForce,
            RevisionUsage usage,
            CollectedCounts collected,
            long now,
            ZonedDateTime wall) {
        if (inForce.isEmpty()) {
            pending = null;
            awake = byAwakeUntil(wall);
            return Optional.empty();
        }
        ManualOrder order = inForce.get();
        boolean news = order.pending(wall.toInstant())
                && (pending == null || !pending.at().equals(order.at()));
        pending = order.pending(wall.toInstant()) ? order : null;
        if (news) {
            since = now;
            counting = requested = stopped = evicted = forgiven = false;
        }
        boolean waking = isWaking();
        if (pending != null) {
            stopped |= !observer.workload().started() && (waking || usage.held() == 0);
            requested |= counting && !stopped && usage.load().arrivals() > 0;
            counting |= collected.began() - since >= 0;
        }
        if (waking) {
            observer.usedAt(now);
            // A restart's own stop begins a pause, if the revision has failed before.
            if (order.kind() == ManualOrder.Kind.RESTART && !forgiven) {
                forgiven = stopped;
                observer.forgetFailure();
            }
        }
        awake = order.awakeUntil()
                .filter(wall.toInstant()::isBefore)
                .map(end -> "ordered awake until " + show(end, wall))
                .or(() -> waking ? Optional.of("ordered to " + order.kind().word()) : byAwakeUntil(wall));
        return news ? Optional.of(describe(order, wall)) : Optional.empty();
    }

    private Optional<String> byAwakeUntil(ZonedDateTime wall) {
        Optional<Instant> until = observer.policy().awakeUntil();
        return until.isEmpty() || observer.workload().runsOnce()
                ? Optional.empty()
                : until.filter(wall.toInstant()::isBefore).map(end -> "awake-until is " + show(end, wall));
    }

    private static String show(Instant time, ZonedDateTime wall) {
        return TIME.format(time.atZone(wall.getZone()));
    }

    private static String describe(ManualOrder order, ZonedDateTime wall) {
        return "ordered to " + order.kind().word()
                + order.awakeUntil()
                        .map(end -> ", and to stay awake until " + show(end, wall))
                        .orElse("");
    }

    public boolean isPending() {
        return pending != null;
    }

    /** Whether an order waits for it to be ready. */
    public boolean isWaking() {
        return pending != null && pending.kind() != ManualOrder.Kind.SLEEP;
    }

    public void retryBegan() {
        retries++;
    }

    public void retryEnded() {
        retries--;
    }

    /** Why a person wants it awake. */
    public Optional<String> awake() {
        return awake.isEmpty() || hasTraffic.getAsBoolean() ? awake : Optional.empty();
    }

    public OrderedStop stop() {
        if (pending == null || stopped) {
            return OrderedStop.NONE;
        }
        return switch (pending.kind()) {
            case WAKE -> OrderedStop.NONE;
            case SLEEP -> requested ? OrderedStop.NONE : OrderedStop.SLEEP;
            case RESTART -> OrderedStop.RESTART;
        };
    }

    /** True once, when a restart has waited for the stop timeout. An app is often restarted because it hangs. */
    public boolean takeEviction(long now) {
        boolean due = !evicted
                && stop() == OrderedStop.RESTART
                && now - since
                        >= observer.workload().settings().get(Keys.STOP_TIMEOUT).toNanos();
        evicted |= due;
        return due;
    }

    /**
     * Empty if no order is waiting for this revision.
     *
     * @param reason for its size, or for that of its environment
     * @param blocked whether something lasting keeps it from an ordered sleep
     * @param sleepUnseen whether a write to zero may have landed that its workload does not show yet
     */
    public Optional<OrderProgress> progress(
            RevisionStatus status, String reason, boolean blocked, boolean sleepUnseen) {
        if (pending == null) {
            return Optional.empty();
        }
        if (pending.kind() == ManualOrder.Kind.SLEEP) {
            return Optional.of(sleepProgress(reason, blocked, sleepUnseen));
        }
        if (stop() == OrderedStop.RESTART || retries > 0) {
            return Optional.of(new OrderProgress(OrderProgress.State.WAITING, reason));
        }
        if (!hasTraffic.getAsBoolean() || observer.workload().parked()) {
            return Optional.empty();
        }
        OrderProgress.State state =
                switch (status.state()) {
                    case FAILED -> OrderProgress.State.FAILED;
                    case AWAKE -> sleepUnseen ? OrderProgress.State.WAITING : OrderProgress.State.DONE;
                    default -> OrderProgress.State.WAITING;
                };
        return Optional.of(new OrderProgress(state, state == OrderProgress.State.DONE ? "ready" : reason));
    }

    private OrderProgress sleepProgress(String reason, boolean blocked, boolean sleepUnseen) {
        Workload workload = observer.workload();
        if (stopped && workload.started()) {
            return new OrderProgress(OrderProgress.State.DONE, "awake again, for a request or another reason");
        }
        if (stopped) {
            return workload.instances().isEmpty()
                    ? new OrderProgress(OrderProgress.State.DONE, "asleep")
                    : new OrderProgress(OrderProgress.State.WAITING, "stopping");
        }
        return requested && !sleepUnseen
                ? new OrderProgress(OrderProgress.State.FAILED, "a new request has called the sleep off")
                : new OrderProgress(blocked ? OrderProgress.State.BLOCKED : OrderProgress.State.WAITING, reason);
    }
}
