package io.wakeline.observe;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.wakeline.app.RevisionId;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.hold.RevisionQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.DoubleStream;

/**
 * The meters of one revision. Thread-safe. Those for requests are made on first use, because most revisions of a
 * large installation have none. Gauges are made at the first scrape, so that a start does not wait for them.
 */
final class RevisionMeters {
    private static final Duration[] BUCKETS = DoubleStream.of(
                    0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
            .mapToObj(seconds -> Duration.ofMillis(Math.round(seconds * 1000)))
            .toArray(Duration[]::new);

    private record CounterKey(Outcome outcome, int status) {}

    final List<RevisionQueue> queues = new CopyOnWriteArrayList<>();
    private final MeterRegistry registry;
    private final RevisionId id;
    private final Map<CounterKey, Counter> counters = new ConcurrentHashMap<>();
    private final Map<String, Timer> timers = new ConcurrentHashMap<>();
    private final List<Meter> registered = new ArrayList<>();
    private boolean removed;

    RevisionMeters(MeterRegistry registry, RevisionId id) {
        this.registry = registry;
        this.id = id;
    }

    static Tags tags(RevisionId id) {
        return Tags.of("namespace", id.app().namespace(), "app", id.app().name(), "revision", id.name());
    }

    synchronized boolean hasGauges() {
        return registered.stream().anyMatch(Gauge.class::isInstance);
    }

    void gauge(String name, String help, Supplier<Number> value) {
        track(Gauge.builder(name, value).description(help).tags(tags(id)).register(registry));
    }

    void sum(String name, String help, ToIntFunction<RevisionQueue> value) {
        gauge(name, help, () -> queues.stream().mapToInt(value).sum());
    }

    void count(Outcome outcome, int status) {
        CounterKey key = new CounterKey(outcome, status);
        Counter counter = counters.get(key);
        if (counter == null) {
            counter = counters.computeIfAbsent(
                    key,
                    absent -> track(Counter.builder("wakeline.requests")
                            .description("Requests that have ended")
                            .tags(tags(id).and("outcome", outcome.label(), "code", Integer.toString(status)))
                            .register(registry)));
        }
        counter.increment();
    }

    long requests() {
        return (long) counters.values().stream().mapToDouble(Counter::count).sum();
    }

    void time(String name, String help, long nanos) {
        Timer timer = timers.get(name);
        if (timer == null) {
            timer = timers.computeIfAbsent(
                    name,
                    absent -> track(Timer.builder(name)
                            .description(help)
                            .tags(tags(id))
                            .serviceLevelObjectives(BUCKETS)
                            .register(registry)));
        }
        timer.record(nanos, TimeUnit.NANOSECONDS);
    }

    synchronized void remove() {
        removed = true;
        registered.forEach(registry::remove);
    }

    private synchronized <M extends Meter> M track(M meter) {
        registered.add(meter);
        if (removed) {
            registry.remove(meter); // Its first request ended while the revision was being removed.
        }
        return meter;
    }
}
