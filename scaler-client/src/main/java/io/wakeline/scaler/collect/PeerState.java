package io.wakeline.scaler.collect;

import io.wakeline.app.RevisionId;
import io.wakeline.scaler.collect.InterceptorHealth.State;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the collector remembers of one interceptor. Belongs to the collector's scheduler. */
final class PeerState {
    private static final long FORGET_NANOS = TimeUnit.SECONDS.toNanos(30);

    /** Whether it was there before the collector, and so may be finishing requests although it is not ready. */
    private final boolean predatesTerm;

    private final Map<RevisionId, RevisionCounts> totals = new HashMap<>();
    private Map<RevisionId, RevisionUsage> usage = Map.of();
    private @Nullable CountsReport last;
    private boolean usageRead = true;
    private String incarnation;
    private long lastAlive;
    private boolean mayHaveServed;
    private boolean wasUp = true;
    private boolean finished;
    private boolean forgotten;
    private boolean lost;

    Peer peer;

    /** Whether a call is under way. */
    boolean calling;

    /** Whether its last call failed or came late, so that a round does not wait for it. */
    boolean skipped;

    /** The round that it has last answered in time. */
    long answered = -1;

    PeerState(Peer peer, boolean predatesTerm, long now) {
        this.predatesTerm = predatesTerm;
        this.peer = peer;
        this.incarnation = peer.incarnation();
        this.lastAlive = now;
    }

    Optional<ReportStamp> stamp() {
        return Optional.ofNullable(last).map(CountsReport::stamp);
    }

    void record(CountsReport report, long now) {
        CountsReport before = last;
        // It has served without reporting, and this may not be the process that did.
        lost |= before == null && mayHaveServed;
        if (before != null && !before.stamp().process().equals(report.stamp().process())) {
            lost |= !finished;
            totals.clear();
            before = null;
        }
        long span = before == null ? 0 : report.stamp().nanos() - before.stamp().nanos();
        Map<RevisionId, RevisionUsage> next = new HashMap<>(2 * report.counts().size());
        if (!usageRead) {
            // The next report will not repeat what this one told.
            usage.forEach((id, unread) -> next.put(
                    id, new RevisionUsage(0, 0, IntervalLoad.NONE, unread.lastActive(), List.of(), unread.wokenBy())));
        }
        report.counts().forEach((id, counts) -> {
            RevisionCounts earlier = Objects.requireNonNullElse(totals.put(id, counts), RevisionCounts.NONE);
            OptionalLong active = counts.idleNanos().isPresent()
                    ? OptionalLong.of(now - counts.idleNanos().getAsLong())
                    : OptionalLong.empty();
            IntervalLoad load = span > 0 ? IntervalLoad.between(earlier, counts, span) : IntervalLoad.at(counts);
            List<Map<String, Integer>> busy = List.of(counts.busy());
            next.put(id, new RevisionUsage(counts.held(), counts.inFlight(), load, active, busy, counts.wokenBy()));
        });
        usage = next;
        usageRead = false;
        last = report;
        lastAlive = now;
        mayHaveServed = true;
        finished = report.stage() == CountsReport.Stage.FINISHED;
        forgotten = false;
    }

    /**
     * One that was restarted is taken for dead at once. So is one that has been both silent and not ready for long,
     * unless it is only slow to finish. Either counts again when it answers or is ready.
     */
    void review(long now) {
        // The platform can be slower to show a restart than the new process is to answer, and then its report stands.
        if (!incarnation.equals(peer.incarnation()) && usageRead) {
            forget();
            wasUp = false;
        }
        incarnation = peer.incarnation();
        boolean up = peer.ready() || peer.terminating();
        mayHaveServed |= predatesTerm || up;
        // A pod that stays has its container restarted, and the last report of one process says nothing of the next.
        finished &= !peer.ready() || peer.terminating();
        // The wait starts when it is first seen down. The review before that may be long ago, if we were paused.
        if (up || wasUp) {
            lastAlive = now;
            forgotten = false;
        } else if (!forgotten && now - lastAlive >= FORGET_NANOS) {
            forget();
        }
        wasUp = up;
    }

    void forget() {
        lost |= !forgotten && mayHaveServed && !finished;
        forgotten = true;
        usage = finished ? usage : Map.of();
    }

    void drop(RevisionId id) {
        totals.remove(id);
    }

    /** Whether its silence leaves a hole in the counts. */
    boolean counts() {
        return !forgotten && !finished;
    }

    boolean takeLost() {
        boolean was = lost;
        lost = false;
        return was;
    }

    Map<RevisionId, RevisionUsage> readUsage() {
        Map<RevisionId, RevisionUsage> read = counts() || !usageRead ? usage : Map.of();
        usageRead = true;
        return read;
    }

    Map<RevisionId, Set<DrainOrder>> drains() {
        return last == null ? Map.of() : last.drains();
    }

    InterceptorHealth health() {
        boolean leaving = peer.terminating() || (last != null && last.stage() != CountsReport.Stage.SERVING);
        State answering = leaving ? State.DRAINING : State.HEALTHY;
        return new InterceptorHealth(peer.name(), skipped && !finished ? State.SKIPPED : answering);
    }
}
