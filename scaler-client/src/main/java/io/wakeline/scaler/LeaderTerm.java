package io.wakeline.scaler;

import io.wakeline.app.RevisionId;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.Platform;
import io.wakeline.scaler.autosleep.TrafficHistoryStore;
import io.wakeline.scaler.decide.RemovalPlan;
import io.wakeline.scaler.status.NoticeReporter;
import io.wakeline.sync.DrainOrder;
import io.wakeline.time.Scheduler;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** What the parts of one leader's term share. Belongs to the scheduler. */
final class LeaderTerm {
    final long epoch;
    final Platform platform;
    final Leadership leadership;
    final NoticeReporter notices;
    final TrafficHistoryStore histories;
    final Scheduler scheduler;
    final FaultIsolation faults;
    final Predicate<RevisionId> startsLazily;
    private long serials;

    LeaderTerm(
            long epoch,
            Platform platform,
            Leadership leadership,
            NoticeReporter notices,
            TrafficHistoryStore histories,
            Predicate<RevisionId> startsLazily,
            Scheduler scheduler) {
        this.startsLazily = startsLazily;
        this.histories = histories;
        this.epoch = epoch;
        this.platform = platform;
        this.leadership = leadership;
        this.notices = notices;
        this.scheduler = scheduler;
        this.faults = new FaultIsolation(scheduler);
    }

    DrainOrder drain(long version, RemovalPlan removal) {
        return new DrainOrder(epoch, ++serials, version, removal.size() == 0, removal.drained());
    }

    boolean current() {
        return leadership.epoch().equals(OptionalLong.of(epoch));
    }

    boolean mayLower() {
        return current() && leadership.certain();
    }
}
