package io.wakeline.scaler.status;

import io.wakeline.app.Workload;
import io.wakeline.platform.Crash;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.sync.RevisionCounts;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** What one revision has been through in this term of the scaler, for those who ask why. Belongs to the scheduler. */
public final class RevisionHistory {
    private static final int MOST_EVENTS = 20;
    private static final int MOST_STARTS = 5;

    /** Something that happened. The cause of a wake can become known a round after the wake itself. */
    static final class Event {
        final long at;
        final String kind;
        String reason;
        Optional<Crash> crash = Optional.empty();

        Event(long at, String kind, String reason) {
            this.at = at;
            this.kind = kind;
            this.reason = reason;
        }
    }

    /** The moments of one cold start: it was wanted, raised from zero, had an instance with an address, and was ready. */
    static final class Start {
        final Event wake;
        long wanted;
        OptionalLong launched = OptionalLong.empty();
        OptionalLong ready = OptionalLong.empty();

        Start(Event wake, long wanted) {
            this.wake = wake;
            this.wanted = wanted;
        }
    }

    final Deque<Event> events = new ArrayDeque<>(0);
    final Deque<Start> starts = new ArrayDeque<>(0);
    double requests;
    int wakes;

    private long lastRound;
    private @Nullable Start unexplained;
    private OptionalLong wantedSince = OptionalLong.empty();

    public RevisionHistory(long now) {
        lastRound = now;
    }

    public void crashed(Crash crash, long now) {
        note("crash", "instance " + crash.instance() + " " + crash.reason(), now).crash = Optional.of(crash);
    }

    public Event note(String kind, String reason, long now) {
        return keep(events, new Event(now, kind, reason), MOST_EVENTS);
    }

    private static <T> T keep(Deque<T> newestFirst, T one, int most) {
        newestFirst.addFirst(one);
        if (newestFirst.size() > most) {
            newestFirst.removeLast();
        }
        return one;
    }

    /** {@code written} is the scaler's last write. */
    public void update(Workload before, Workload next, Decision written, long now) {
        if (before.replicas() != next.replicas()) {
            resized(before, next, written, now);
        } else if (before.paused() && !next.paused()) {
            note("sleep", "while paused: " + written.reason(), now);
        }
        Start start = starts.peekFirst();
        if (start != null && start.ready.isEmpty() && next.replicas() > 0) {
            if (start.launched.isEmpty()
                    && next.instances().stream()
                            .anyMatch(one -> one.ready()
                                    || (!one.terminating() && !one.address().isUnresolved()))) {
                start.launched = OptionalLong.of(now);
            }
            start.ready = next.ready() > 0 ? OptionalLong.of(now) : start.ready;
        }
    }

    private void resized(Workload before, Workload next, Decision last, long now) {
        int from = before.replicas();
        int to = next.replicas();
        boolean ours = last.size().equals(OptionalInt.of(to));
        String reason = ours
                ? last.reason()
                : "set to " + to + " by "
                        + next.traits().writer().orElse(from == 0 ? "an interceptor or by hand" : "something else");
        if (before.paused()) {
            unexplained = new Start(note("resume", reason, now), now);
        } else if (from == 0) {
            wakes++;

            unexplained = keep(starts, new Start(note("wake", reason, now), wantedSince.orElse(now)), MOST_STARTS);
        } else if (to == 0) {

            unexplained = null;
            note(next.paused() ? "pause" : "sleep", reason, now);
        } else {
            note("resize", from + " to " + to + ": " + reason, now);
        }
    }

    /** Takes in a round. {@code waiting} says that it is held back for its needs. */
    public void observe(RevisionUsage usage, Optional<String> keptAwake, boolean waiting, long now) {
        requests += usage.load().arrivals() * (double) (now - lastRound) / 1e9;
        lastRound = now;

        wantedSince = waiting ? OptionalLong.of(wantedSince.orElse(now)) : OptionalLong.empty();
        Start start = unexplained;
        if (start != null) {
            Optional<RevisionCounts.Cause> cause = usage.wokenBy();
            cause.ifPresent(request -> start.wanted = Math.min(start.wanted, now - request.agoNanos()));
            Optional<String> why = cause.map(RevisionCounts.Cause::request).or(() -> keptAwake);
            start.wake.reason = why.orElse(start.wake.reason);
            unexplained = why.isPresent() || now - start.wake.at > 2_000_000_000 ? null : start;
        }
    }

    /** Notes a round in which it slept, and nothing happened. */
    public void skipRound(long now) {
        lastRound = now;
    }
}
