package io.wakeline.scaler.autosleep;

import io.wakeline.app.AppId;
import io.wakeline.app.Workload;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.rollout.RoleAssignment;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Follows one revision's idle gaps and starts for {@code sleep-after: auto}. Belongs to the scheduler. */
public final class IdleGapLearner {
    private static final long MILLI = 1_000_000;

    /** Two reports of one request differ by the time that they were on their way. */
    private static final long SLACK = 1000 * MILLI;

    private final TrafficHistoryStore histories;
    private final AppId app;
    private TrafficHistory history = TrafficHistory.NONE;

    /** Null unless it learns, and has traffic to learn from. */
    private @Nullable WakePlan plan;

    private OptionalLong lastActive = OptionalLong.empty();

    /** Whether no request can have been missed since {@code lastActive}. */
    private boolean watched;

    private boolean primary;
    private boolean wasUp = true;
    private boolean wasBusy;
    private OptionalLong startingSince = OptionalLong.empty();

    public IdleGapLearner(TrafficHistoryStore histories, AppId app) {
        this.histories = histories;
        this.app = app;
    }

    /** Takes in a round. */
    public void observe(
            Workload workload,
            boolean learns,
            RoleAssignment assignment,
            RevisionUsage usage,
            CollectedCounts collected,
            long now,
            ZonedDateTime time) {
        if (!learns || assignment.role().weight() == 0) {
            plan = null;
            return;
        }
        Instant wall = time.toInstant();
        // What a canary has learned from its share of the calls does not hold for all of them.
        boolean promoted = assignment.primary() && !primary;
        primary = assignment.primary();
        if (plan == null || promoted) {
            Optional<TrafficHistoryStore.Entry> inherited = histories.of(app);
            Optional<Duration> idle = inherited.map(entry -> Duration.between(entry.lastRequest(), wall));
            lastActive = idle.isPresent() ? OptionalLong.of(now - idle.get().toNanos()) : OptionalLong.empty();
            watched = false;
            adopt(inherited.map(TrafficHistoryStore.Entry::history).orElse(TrafficHistory.NONE));
        }
        TrafficHistory before = history;
        watched &= !collected.countsLost();
        boolean busy = usage.held() + usage.inFlight() > 0;
        OptionalLong active = busy ? OptionalLong.of(now) : usage.lastActive();
        boolean news = active.isPresent()
                && (lastActive.isEmpty() || active.getAsLong() - lastActive.getAsLong() > (watched ? 0 : -SLACK));
        if (news) {
            // A silent interceptor may yet tell of a request in between.
            if (watched && !wasBusy && collected.silent().isEmpty()) {
                adopt(history.after((active.getAsLong() - lastActive.orElseThrow()) / MILLI));
            }
            lastActive = active;
            watched = true;
        }
        wasBusy = busy;
        timeStart(workload, usage.held() > 0 || expected(now), now);
        if (primary && lastActive.isPresent() && (news || !history.equals(before))) {
            histories.put(app, new TrafficHistoryStore.Entry(history, wall.minusNanos(now - lastActive.getAsLong())));
        }
    }

    /** From when it is wanted at zero, so that the wait for its needs is in it. A start that goes wrong is left out. */
    private void timeStart(Workload workload, boolean wanted, long now) {
        boolean up = workload.replicas() > 0;
        if (up && workload.ready() > 0) {
            startingSince.ifPresent(since -> adopt(history.startedIn((now - since) / MILLI)));
            startingSince = OptionalLong.empty();
        } else if (workload.obstacle().isPresent() || (!up && (wasUp || !wanted))) {
            startingSince = OptionalLong.empty();
        } else if (!wasUp) {
            startingSince = OptionalLong.of(startingSince.orElse(now));
        }
        wasUp = up;
    }

    private void adopt(TrafficHistory next) {
        if (plan == null || !next.equals(history)) {
            history = next;
            plan = WakePlan.of(next);
        }
    }

    /** The learned time to stay awake. A wake ahead of a request restarts the idle clock, and must not renew that time. */
    public long sleepAfter(long configured, long now) {
        if (plan == null) {
            return configured;
        }
        boolean stayed =
                !plan.wakes().isEmpty() && idle(now) >= plan.wakes().get(0).from();
        return (stayed ? TrafficHistory.SHORTEST_GAP : plan.stayAwake()) / 1000 * 1000 * MILLI;
    }

    /** Why it should be awake ahead of a request, if it should. */
    public Optional<String> expecting(long now, ZonedDateTime wall) {
        return plan != null && expected(now)
                ? Optional.of(plan.why() + "; awake for the next call until "
                        + clock(nextWake(now).orElseThrow().to(), now, wall))
                : Optional.empty();
    }

    /** What has been learned, and when it will wake next. */
    public Optional<String> describe(long now, ZonedDateTime wall) {
        Optional<String> waking = nextWake(now).map(span -> "; waking at " + clock(span.from(), now, wall));
        return plan == null ? Optional.empty() : Optional.of(plan.why() + waking.orElse(""));
    }

    private boolean expected(long now) {
        return nextWake(now).filter(span -> span.from() <= idle(now)).isPresent();
    }

    private Optional<WakePlan.Span> nextWake(long now) {
        return plan == null || lastActive.isEmpty() ? Optional.empty() : plan.nextWake(idle(now));
    }

    private long idle(long now) {
        return (now - lastActive.orElse(now)) / MILLI;
    }

    private String clock(long idle, long now, ZonedDateTime wall) {
        ZonedDateTime then = wall.plusNanos((idle - idle(now)) * MILLI);
        String pattern = idle < 300_000 ? "HH:mm:ss" : idle < 43_200_000 ? "HH:mm" : "EEE HH:mm";
        return DateTimeFormatter.ofPattern(pattern + " z", Locale.ENGLISH).format(then);
    }
}
