package io.wakeline.platform.kubernetes.api;

import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.List;

/**
 * The connection to one cluster, and what all that use it share.
 *
 * @param namespaces those that are served; empty for all
 * @param scheduler the one thread that owns what is known of the cluster
 */
public record ClusterContext(
        ApiClient api,
        RateLimitedWriter writes,
        Watches watches,
        InstallationId installation,
        List<String> namespaces,
        Clock clock,
        Scheduler scheduler) {
    public static ClusterContext of(
            ApiClient api, InstallationId installation, List<String> namespaces, Clock clock, Scheduler scheduler) {
        Watches watches = new Watches(api, installation, clock, scheduler);
        return new ClusterContext(
                api, new RateLimitedWriter(), watches, installation, List.copyOf(namespaces), clock, scheduler);
    }

    /** Runs a task on the scheduler now and then, for as long as the process lives. */
    public void every(Duration period, Runnable task) {
        scheduler.after(period, () -> {
            every(period, task);
            task.run();
        });
    }
}
