package io.wakeline.tools.simulate;

import io.wakeline.scaler.autosleep.TrafficHistory;
import io.wakeline.scaler.autosleep.WakePlan;
import io.wakeline.settings.value.SleepAfter;
import java.time.Duration;
import java.util.function.IntConsumer;

/** What one policy would have cost, summed over the apps so far. It plans with the scaler's own {@link WakePlan}. */
public final class PolicyReplay {
    final SleepAfter policy;
    private final long start;
    int apps;
    long coldStarts;
    long firstStarts;
    long instanceMillis;

    public PolicyReplay(SleepAfter policy, Duration startTime) {
        this.policy = policy;
        this.start = startTime.toMillis();
    }

    /** {@code progress} hears now and then how many of the calls are done. */
    void play(AppRequests calls, IntConsumer progress) {
        apps++;
        if (calls.count() == 0) {
            return;
        }
        firstStarts++;
        TrafficHistory history = TrafficHistory.NONE.startedIn(start);
        WakePlan plan = plan(history);
        long idleSince = calls.begin(0);
        for (int i = 0; i < calls.count(); i++) {
            if (i % 4096 == 4095) {
                progress.accept(i);
            }
            long idle = Math.max(0, calls.begin(i) - idleSince);
            boolean cold = i == 0 || !plan.warmAt(idle, start);
            long end = Math.max(idleSince, calls.end(i) + (cold ? start : 0));
            coldStarts += cold ? 1 : 0;
            instanceMillis += plan.awakeUntil(idle) + end - (idleSince + idle);
            idleSince = end;
            if (policy.learned() && idle > TrafficHistory.SHORTEST_GAP) {
                history = idle > plan.stayAwake() ? history.after(idle).startedIn(start) : history.after(idle);
                plan = plan(history);
            }
        }
        long horizon = policy.equals(SleepAfter.NEVER) ? Math.min(calls.horizon, calls.lastEndOfAnyApp) : calls.horizon;
        instanceMillis += plan.awakeUntil(horizon == Long.MAX_VALUE ? horizon : Math.max(0, horizon - idleSince));
    }

    private WakePlan plan(TrafficHistory history) {
        return policy.learned()
                ? WakePlan.of(history)
                : WakePlan.fixed(policy.time().toMillis());
    }

    double instanceHours() {
        return (double) instanceMillis / 3_600_000;
    }
}
