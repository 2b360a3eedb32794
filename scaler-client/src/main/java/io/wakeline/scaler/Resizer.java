package io.wakeline.scaler;

import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.RevisionNotice.Kind;
import io.wakeline.platform.WriteRefusedException;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.RemovalPlan;
import io.wakeline.scaler.source.BusyChecks;
import io.wakeline.scaler.source.QueueObserver;
import io.wakeline.scaler.source.ReplicaConflictDetector;
import io.wakeline.scaler.status.NoticeReporter;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.RevisionOrder;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the decisions for one revision. It raises at once. To lower, it orders a drain, waits until every
 * interceptor has confirmed it and the instances are idle, waits for their last busy checks and a last reading
 * of the queue, and then writes, on condition of the version in the drain.
 *
 * <p>A write whose answer never came can land at any later time, and so can a deposed leader's. Its drain therefore
 * stands until the version has changed. If no change is wanted, a write of the same size makes one. Belongs to the
 * scheduler.
 */
final class Resizer {
    private static final Logger LOG = LoggerFactory.getLogger(Resizer.class);
    private static final long RETRY_NANOS = 500_000_000;

    /** Each try takes instances out of rotation, and a policy does not change its mind soon. */
    private static final long AFTER_REFUSAL_NANOS = 60_000_000_000L;

    private final LeaderTerm term;
    private final ReplicaConflictDetector conflicts;
    private final BusyChecks busyChecks;
    private final QueueObserver queue;

    /**
     * Drains whose write may have been sent, in this term or an earlier one. Each stays until no interceptor has it,
     * since leaving it out of the orders would call it off.
     */
    private final Set<DrainOrder> sent = new HashSet<>();

    private @Nullable DrainOrder drain;
    private boolean writing;
    /** Whether a raise has followed a lowering so closely that the platform may yet act on both. */
    private boolean raisedAfterLowering;

    private OptionalLong spentVersion = OptionalLong.empty();
    private OptionalLong failedAt = OptionalLong.empty();
    private OptionalLong refusedAt = OptionalLong.empty();
    private String lastRefusal = "";

    private Decision written = Decision.unknown("");

    Resizer(LeaderTerm term, ReplicaConflictDetector conflicts, BusyChecks busyChecks, QueueObserver queue) {
        this.queue = queue;
        this.term = term;
        this.conflicts = conflicts;
        this.busyChecks = busyChecks;
    }

    RevisionOrder order(long refuseNanos) {
        return drain == null && sent.isEmpty() && refuseNanos == 0
                ? RevisionOrder.NONE
                : new RevisionOrder(Optional.ofNullable(drain), Set.copyOf(sent), refuseNanos);
    }

    /** Whether a sleep is under way. Raised again at once, its instances may look ready and still be about to go. */
    boolean sleeping() {
        return (drain != null && drain.toZero()) || sent.stream().anyMatch(DrainOrder::toZero);
    }

    /** Whether a sleep is under way that a workload of this version does not show yet. */
    boolean sleepingAt(long version) {
        return sent.stream().anyMatch(one -> one.toZero() && one.version() >= version);
    }

    /** Whether a write may have landed that a workload of this version does not show yet. */
    boolean awaitsResult(long version) {
        return writing || failedAt.isPresent() || spentVersion.equals(OptionalLong.of(version));
    }

    /** Why it does not try to lower for now. */
    Optional<String> refusal(long now) {
        return refusedAt.isPresent() && now - refusedAt.getAsLong() < AFTER_REFUSAL_NANOS
                ? Optional.of(lastRefusal)
                : Optional.empty();
    }

    /** The platform is about to stop it at the scaler's word, without a write. */
    void evicting(String reason) {
        written = Decision.of(0, reason);
    }

    /** The size that it wrote last, and why. */
    Decision written() {
        return written;
    }

    @Nullable
    DrainOrder drain() {
        return drain;
    }

    void act(Workload workload, Decision decision, CollectedCounts collected, long now) {
        long version = workload.version();
        int size = decision.size().orElse(workload.replicas());
        Set<DrainOrder> inForce = collected.drainsOf(workload.id());
        boolean stopsPaused = workload.paused() && decision.size().equals(OptionalInt.of(0)) && !decision.pauses();
        if (size == workload.replicas() && !stopsPaused && drain == null && sent.isEmpty() && inForce.isEmpty()) {
            raisedAfterLowering = false;
            return; // As for nearly every revision in every round, so it must cost nothing.
        }
        for (DrainOrder found : inForce) {
            if (found.epoch() < term.epoch()) {
                sent.add(found);
            }
        }
        if (collected.silent().isEmpty()) {
            sent.removeIf(old -> old.version() < version && !inForce.contains(old));
        }
        raisedAfterLowering &= !sent.isEmpty();
        if (writing || spentVersion.equals(OptionalLong.of(version))) {
            return;
        }
        boolean mayWrite = failedAt.isEmpty() || now - failedAt.getAsLong() >= RETRY_NANOS;
        boolean unanswered = sent.stream().anyMatch(one -> one.version() == version);
        if (size > workload.replicas() || unanswered || stopsPaused) {
            drain = null;
            if (mayWrite && term.current()) {
                raisedAfterLowering |= size > workload.replicas();
                write(workload, Math.max(size, workload.replicas()), Set.of(), decision, now);
            }
            return;
        }
        boolean refused = refusal(now).isPresent();
        // A revision that passes to KEDA comes here only to have its drain called off.
        boolean free = !refused && !workload.scaledByKeda();
        boolean safe = collected.silent().isEmpty() && (size == 0 || !raisedAfterLowering);
        Map<String, Integer> busy = collected.of(workload.id()).busy();
        Optional<RemovalPlan> removal = size < workload.replicas() && free && safe && term.mayLower()
                ? RemovalPlan.plan(
                        workload, size, busy, busyChecks.keptIds(now), drain == null ? Set.of() : drain.instances())
                : Optional.empty();
        if (removal.isEmpty()) {
            drain = null;
        } else if (drain == null || !covers(drain, version, removal.get())) {
            drain = term.drain(version, removal.get());
            queue.forgetRemoval();
        } else if (mayWrite && collected.confirms(workload.id(), drain) && busyChecks.allowsRemoval(drain, now)) {
            Optional<RemovalPlan> idle = removal.get().idlePart(workload, busy);
            if (idle.isPresent() && queue.allowsRemoval(now)) {
                sent.add(drain);
                write(workload, idle.get().size(), idle.get().victims(), decision, now);
            }
        }
    }

    private static boolean covers(DrainOrder drain, long version, RemovalPlan removal) {
        return drain.version() == version
                && drain.toZero() == (removal.size() == 0)
                && drain.instances().equals(removal.drained());
    }

    private void write(Workload from, int size, Set<String> victims, Decision decision, long now) {
        DrainOrder ours = size < from.replicas() ? drain : null;
        boolean pauses = size == 0 && decision.pauses();
        written = Decision.of(size, decision.reason());
        conflicts.writing(from.replicas(), size, now);
        CompletionStage<Platform.Write> answer = pauses
                ? term.platform().pause(from.id(), from.version())
                : term.platform().resize(from.id(), from.version(), size, victims);
        writing = true; // Only now, since no answer would end a call that threw.
        answer.whenComplete((write, failure) -> term.scheduler().execute(() -> {
            writing = false;
            if (from.exclusive().isPresent()) {
                term.requestRound().run(); // The next turn waits for this answer.
            }
            Optional<WriteRefusedException> refusal = WriteRefusedException.in(failure);
            if (ours != null && refusal.isPresent()) {
                sent.remove(ours);
                drain = null;
                refusedAt = OptionalLong.of(now);
                lastRefusal =
                        "cannot be lowered to " + size + ": " + refusal.get().getMessage();
                note(from, Kind.OVERRULED, lastRefusal);
                return;
            }
            if (write == null) {
                if (failedAt.isEmpty()) {
                    String why = failure.getMessage();
                    LOG.warn("{}: could not set the size to {}, and will keep trying: {}", from.id(), size, why);
                }
                failedAt = OptionalLong.of(now);
                return;
            }
            failedAt = OptionalLong.empty();
            spentVersion = OptionalLong.of(from.version());
            if (write == Platform.Write.DONE) {
                if (ours == null) {
                    // This write has used up the version, so those that went unanswered will never land.
                    sent.removeIf(one -> one.epoch() == term.epoch() && one.version() == from.version());
                }
                announce(from, size, pauses, decision.reason());
            } else if (ours != null) {
                sent.remove(ours); // It was tried once, and refused.
                drain = null;
            }
        }));
    }

    private void announce(Workload from, int size, boolean pauses, String reason) {
        if (pauses) {
            note(from, Kind.PAUSING, "pausing: " + reason);
        } else if (size == 0) {
            note(from, Kind.SLEEPING, "going to sleep: " + reason);
        } else if (from.replicas() == 0) {
            note(from, Kind.WAKING, (from.paused() ? "resuming: " : "waking to " + size + ": ") + reason);
        } else if (size != from.replicas()) {
            note(from, Kind.RESIZING, "scaling from " + from.replicas() + " to " + size + ": " + reason);
        }
    }

    private void note(Workload about, Kind kind, String message) {
        NoticeReporter.note(term.platform(), about.id(), kind, message);
    }
}
