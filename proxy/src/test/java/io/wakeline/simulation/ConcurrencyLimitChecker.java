package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.settings.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Watches {@code max-concurrency} over all interceptors. While they are steady, no instance is given more than its cap
 * and no slot lies idle that a request could use. {@link QueueChecker} checks the bound that holds at all other times.
 */
final class ConcurrencyLimitChecker {
    private static final long CHECK_PERIOD = 100 * MS;
    private static final long LONGEST_IDLE_SLOT = 300 * MS;

    /** A dead borrower's slots are free again after 2 s. */
    private static final long SETTLING = 3 * SECOND;

    /** The most that any instance has had, as a multiple of its cap. */
    double worst;

    long grants;
    long steadyGrants;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final Map<FakeDeployment, Long> stuckSince = new HashMap<>();
    private long disturbedUntil;

    ConcurrencyLimitChecker(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
        time.after(CHECK_PERIOD, this::check);
    }

    void disturb(long span) {
        disturbedUntil = Math.max(disturbedUntil, time.now() + span);
    }

    private boolean steady() {
        return time.now() > Math.max(disturbedUntil, cluster.lastClockJump) + SETTLING;
    }

    void granted(SimulatedRequest request, FakePod pod) {
        stuckSince.remove(request.app);
        request.app.settings.get(Keys.MAX_CONCURRENCY).ifPresent(cap -> {
            int load = pod.requests.size();
            worst = Math.max(worst, (double) load / cap);
            grants++;
            steadyGrants += steady() ? 1 : 0;
            time.require(load <= cap || !steady(), () -> pod + " has " + load + " requests, above max-concurrency");
        });
    }

    private void check() {
        time.after(CHECK_PERIOD, this::check);
        List<FakePlatform.InterceptorPod> interceptorPods = cluster.interceptorPods();
        if (interceptorPods.size() != cluster.nodes.size()
                || cluster.nodes.stream()
                        .anyMatch(node -> !node.loop.running()
                                || node.silentUntil > time.now()
                                || !node.platform.interceptorPods().equals(interceptorPods))) {
            disturb(0);
        }
        for (FakeDeployment app : cluster.apps.values()) {
            int cap = app.settings.get(Keys.MAX_CONCURRENCY).orElse(0);
            if (cap > 0 && steady() && cluster.nodes.stream().anyMatch(node -> couldGo(node.queueChecker(app), cap))) {
                long since = stuckSince.computeIfAbsent(app, same -> time.now());
                time.require(time.now() - since < LONGEST_IDLE_SLOT, () -> "requests wait for a free slot of " + app);
            } else {
                stuckSince.remove(app);
            }
        }
    }

    private boolean couldGo(QueueChecker checker, int cap) {
        return !checker.held.isEmpty()
                && checker.queue().demand(checker.node.loop.nanos()).usable().stream()
                        .anyMatch(pod -> load(checker.app, pod) < cap);
    }

    private int load(FakeDeployment app, String pod) {
        return cluster.nodes.stream()
                .mapToInt(node -> node.queueChecker(app).busy.getOrDefault(pod, 0))
                .sum();
    }
}
