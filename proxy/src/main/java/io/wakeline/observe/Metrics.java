package io.wakeline.observe;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.wakeline.app.RevisionId;
import io.wakeline.exchange.OutcomeRecorder;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.interceptor.QueueLifecycleListener;
import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.decide.Backlog;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps each revision's meters for as long as its queue is open. Thread-safe. */
public final class Metrics implements OutcomeRecorder, QueueLifecycleListener {
    private final Map<RevisionId, RevisionMeters> byName = new ConcurrentHashMap<>();
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<RevisionQueue, RevisionMeters> byQueue = new ConcurrentHashMap<>();
    private final RevisionMeters unrouted = new RevisionMeters(registry, RevisionId.of("", "", ""));
    private final MultiGauge queueJobs = MultiGauge.builder("wakeline.queue.jobs")
            .description("Jobs in the revision's queue; NaN while unknown")
            .register(registry);
    private final Clock clock;
    private volatile Map<RevisionId, RevisionStatus> statuses = Map.of();
    private volatile List<InterceptorHealth> interceptors = List.of();
    private volatile int problems;

    public Metrics(Clock clock) {
        this.clock = clock;
        Gauge.builder("wakeline.problems", () -> problems)
                .description("Problems that the status lists")
                .register(registry);
        for (InterceptorHealth.State state : InterceptorHealth.State.values()) {
            Supplier<Number> count = () ->
                    interceptors.stream().filter(one -> one.state() == state).count();
            Gauge.builder("wakeline.interceptors", count)
                    .description("Interceptors of the installation")
                    .tag("state", state.name().toLowerCase(Locale.ROOT))
                    .register(registry);
        }
    }

    void counter(String name, String help, LongSupplier value) {
        FunctionCounter.builder(name, this, any -> (double) value.getAsLong())
                .description(help)
                .register(registry);
    }

    /** How many requests have ended, of the revisions that are still here. */
    public long requests() {
        return byName.values().stream().mapToLong(RevisionMeters::requests).sum();
    }

    /** The Prometheus text format, with the scaler's figures as given. */
    public synchronized String scrape(Overview latest, int problemsNow) {
        problems = problemsNow;
        interceptors = latest.interceptors();
        statuses = latest.revisions().stream()
                .flatMap(RevisionStatus::workloads)
                .collect(Collectors.toMap(RevisionStatus::id, status -> status, (first, second) -> first));
        queueJobs.register(statuses.values().stream().flatMap(Metrics::jobs).toList(), true);
        byName.forEach((id, meters) -> {
            if (!meters.hasGauges()) {
                addGauges(id, meters);
            }
        });
        return registry.scrape();
    }

    private static Stream<MultiGauge.Row<?>> jobs(RevisionStatus status) {
        return status.backlog().stream()
                .map(Backlog::counts)
                .flatMap(counts -> Stream.of(
                        MultiGauge.Row.of(
                                RevisionMeters.tags(status.id()).and("state", "waiting"),
                                counts.map(known -> (double) known.waiting()).orElse(Double.NaN)),
                        MultiGauge.Row.of(
                                RevisionMeters.tags(status.id()).and("state", "reserved"),
                                counts.map(known -> (double) known.reserved()).orElse(Double.NaN))));
    }

    @Override
    public void opened(RevisionQueue queue) {
        // The generations of a local revision share its name, and so its meters.
        RevisionMeters meters = byName.computeIfAbsent(queue.id().plain(), id -> new RevisionMeters(registry, id));
        meters.queues.add(queue);
        byQueue.put(queue, meters);
    }

    private void addGauges(RevisionId id, RevisionMeters meters) {
        meters.sum(
                "wakeline.requests.held",
                "Requests waiting for an instance",
                queue -> queue.counts(clock.nanos()).held());
        meters.sum(
                "wakeline.requests.in.flight",
                "Requests at an instance",
                queue -> queue.counts(clock.nanos()).inFlight());
        meters.sum(
                "wakeline.instances.ready",
                "Instances that are ready",
                queue -> queue.workload().ready());
        meters.gauge(
                "wakeline.instances.desired", "Instances that the scaler wants; NaN while unknown", () -> desired(id));
    }

    private double desired(RevisionId id) {
        RevisionStatus status = statuses.get(id);
        return status == null || status.desired().isEmpty()
                ? Double.NaN
                : status.desired().getAsInt();
    }

    @Override
    public void coldStartEnded(RevisionQueue queue, long nanos) {
        RevisionMeters meters = byQueue.get(queue);
        if (meters != null) {
            meters.time("wakeline.cold.start", "From a request that found no instance to the first ready one", nanos);
        }
    }

    @Override
    public void closed(RevisionQueue queue) {
        RevisionMeters meters = byQueue.remove(queue);
        if (meters != null && meters.queues.remove(queue) && meters.queues.isEmpty()) {
            byName.remove(queue.id().plain());
            meters.remove();
        }
    }

    @Override
    public void record(@Nullable RevisionQueue queue, Outcome outcome, int status, long nanos, long heldNanos) {
        RevisionMeters meters = queue == null ? null : byQueue.get(queue);
        if (meters == null) {
            unrouted.count(outcome, status);
            return;
        }
        meters.time("wakeline.request", "From a request's arrival to its end", nanos);
        if (heldNanos > 0) {
            meters.time("wakeline.hold", "Time held, of requests that were held", heldNanos);
        }
        meters.count(outcome, status);
    }
}
