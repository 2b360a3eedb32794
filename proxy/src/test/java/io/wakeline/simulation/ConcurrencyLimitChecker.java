package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.settings.Keys;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Watches {@code max-concurrency} over all interceptors. While they have one lender for a revision and all reach it, no
 * pod is given more than its limit and no slot lies idle that a request could use. {@link QueueChecker} checks the
 * bound that holds at all other times.
 */
final class ConcurrencyLimitChecker {
    private static final long CHECK_PERIOD = 100 * MS;
    private static final long LONGEST_IDLE_SLOT = 300 * MS;

    /** A dead borrower's slots are free again after 2 s. */
    private static final long SETTLING = 2 * SECOND + 2 * CHECK_PERIOD;

    /** The most that any instance has had, as a multiple of its cap. */
    double worst;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final Map<FakeDeployment, Long> stuckSince = new HashMap<>();
    private final Map<FakeDeployment, Long> lenderUnclearAt = new HashMap<>();
    private long disturbedUntil = -SETTLING;

    ConcurrencyLimitChecker(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
        time.after(CHECK_PERIOD, this::check);
    }

    /** For that long, an interceptor and its lenders may not hear each other in time. */
    void disturb(long span) {
        disturbedUntil = Math.max(disturbedUntil, time.now() + span);
    }

    void disturb(FakeDeployment app) {
        lenderUnclearAt.put(app, time.now());
    }

    private Optional<Excuse> ifDisturbed(FakeDeployment app, Excuse excuse) {
        long until = Math.max(disturbedUntil, lenderUnclearAt.getOrDefault(app, disturbedUntil));
        return Optional.of(excuse).filter(any -> time.now() <= until + SETTLING);
    }

    void granted(SimulatedRequest request, FakePod pod) {
        stuckSince.remove(request.app);
        request.app.settings.get(Keys.MAX_CONCURRENCY).ifPresent(cap -> {
            int load = pod.requests.size();
            worst = Math.max(worst, (double) load / cap);
            cluster.counts.count(Check.CAPPED_GRANT);
            time.require(
                    load <= cap || cluster.counts.excuse(ifDisturbed(request.app, Excuse.LIMIT_APPLIED_ALONE)),
                    () -> pod + " has " + load + " requests, above max-concurrency");
        });
    }

    /** Notes each revision whose lender is dead, or is not the same for all. */
    void checkLenders() {
        for (FakeDeployment app : cluster.apps.values()) {
            if (app.settings.get(Keys.MAX_CONCURRENCY).isPresent() && !cluster.nodes.isEmpty()) {
                Optional<String> lender = cluster.nodes.get(0).platform.lenderOf(app);
                boolean alive = lender.isEmpty()
                        ? cluster.nodes.size() == 1
                        : cluster.nodes.stream()
                                .anyMatch(node -> node.toString().equals(lender.get()));
                if (!alive
                        || cluster.nodes.stream()
                                .anyMatch(node -> !node.platform.lenderOf(app).equals(lender))) {
                    disturb(app);
                }
            }
        }
    }

    private void check() {
        time.after(CHECK_PERIOD, this::check);
        for (SimulatedInterceptor node : cluster.nodes) {
            if (!node.loop.running() || node.silentUntil > time.now()) {
                disturb(CHECK_PERIOD);
            }
        }
        checkLenders();
        for (FakeDeployment app : cluster.apps.values()) {
            app.settings.get(Keys.MAX_CONCURRENCY).ifPresent(cap -> checkIdleSlots(app, cap));
        }
    }

    private void checkIdleSlots(FakeDeployment app, int cap) {
        boolean waiting = cluster.nodes.stream()
                .anyMatch(node -> !node.queueChecker(app).held.isEmpty());
        if (waiting) {
            cluster.counts.count(Check.CAPPED_WAIT);
        }
        if (!waiting || cluster.nodes.stream().noneMatch(node -> couldGo(node.queueChecker(app), cap))) {
            stuckSince.remove(app);
        } else if (time.now() - stuckSince.computeIfAbsent(app, same -> time.now()) >= LONGEST_IDLE_SLOT) {
            time.require(
                    cluster.counts.excuse(ifDisturbed(app, Excuse.SLOT_NOT_RETURNED)),
                    () -> "requests wait for a free slot of " + app);
        }
    }

    private boolean couldGo(QueueChecker checker, int cap) {
        return !checker.held.isEmpty()
                && checker.node.loop.running()
                && checker.queue().demand(checker.node.loop.nanos()).usable().stream()
                        .anyMatch(pod -> load(checker.app, pod) < cap);
    }

    private int load(FakeDeployment app, String pod) {
        return cluster.nodes.stream()
                .mapToInt(node -> node.queueChecker(app).busy.getOrDefault(pod, 0))
                .sum();
    }
}
