package io.wakeline.keda;

import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.server.GrpcServerResponse;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.TargetLoad;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.Optional;

/**
 * Answers GetMetricSpec, and never with an error. KEDA would build the HPA without the metric, and the other triggers
 * could then scale in under HTTP load. A metric that is there and fails stops that, and GetMetrics' reason reaches the
 * ScaledObject's Events. Belongs to the scheduler.
 */
final class MetricSpecHandler {
    /**
     * KEDA may hear of a ScaledObject just before Wakeline hears of the Deployment that came with it. If no poll fails
     * in between, nothing makes it ask again. It is short, because one of KEDA's few workers waits too.
     */
    private static final Duration MAX_WAIT = Duration.ofSeconds(2);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** Callers are not authenticated. Any more get the defaults at once. */
    private static final int MAX_WAITING = 1000;

    private final OverviewCache overviews;
    private final Clock clock;
    private final Scheduler scheduler;
    private int waiting;
    private boolean closed;

    MetricSpecHandler(OverviewCache overviews, Clock clock, Scheduler scheduler) {
        this.overviews = overviews;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /** With the unit in the name, an HPA from before a change of {@code metric} gets an error and not a wrong size. */
    static String metricName(Settings settings) {
        return "wakeline-" + Keys.METRIC.showIn(settings);
    }

    void answer(Buffer message, GrpcServerResponse<Buffer, Buffer> response) {
        try {
            answer(KedaMessages.target(message), clock.nanos(), response);
        } catch (CallRefusedException reportedByGetMetrics) {
            response.end(spec(Settings.DEFAULTS));
        }
    }

    int waiting() {
        return waiting;
    }

    /** Ends the waiting, before the server's shutdown would cut those calls. */
    void close() {
        closed = true;
    }

    private void answer(ScaledObjectTarget target, long asked, GrpcServerResponse<Buffer, Buffer> response) {
        if (response.isCancelled()) {
            return;
        }
        Optional<Settings> settings = overviews.settings(target);
        if (settings.isPresent() || closed || clock.nanos() - asked >= MAX_WAIT.toNanos() || waiting >= MAX_WAITING) {
            response.end(spec(settings.orElse(Settings.DEFAULTS)));
            return;
        }
        waiting++;
        scheduler.after(POLL_INTERVAL, () -> {
            waiting--;
            answer(target, asked, response);
        });
    }

    private static Buffer spec(Settings settings) {
        return KedaMessages.spec(metricName(settings), TargetLoad.of(settings));
    }
}
