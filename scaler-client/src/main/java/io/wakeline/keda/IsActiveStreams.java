package io.wakeline.keda;

import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServerResponse;
import io.wakeline.app.Workload;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The open StreamIsActive calls. KEDA waits up to a minute before it replaces a stream that ended in an error, so one
 * whose state is unknown, or whose Deployment is not there yet, stays open and says nothing. Belongs to the scheduler.
 */
final class IsActiveStreams {
    private static final Duration HEARTBEAT = Duration.ofSeconds(30);

    /** Callers are not authenticated, and each stream takes memory that held requests may need. */
    static final int MAX_STREAMS = 10_000;

    private final OverviewCache overviews;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<ScaledObjectTarget, Set<Stream>> open = new HashMap<>();
    private int count;
    private boolean ticking;
    private boolean closed;

    IsActiveStreams(OverviewCache overviews, Clock clock, Scheduler scheduler) {
        this.overviews = overviews;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    void add(ScaledObjectTarget target, GrpcServerResponse<Buffer, Buffer> response) {
        if (closed) {
            response.end();
            return;
        }
        if (count >= MAX_STREAMS) {
            throw new CallRefusedException(
                    GrpcStatus.RESOURCE_EXHAUSTED, "this interceptor has " + MAX_STREAMS + " streams open already");
        }
        Stream stream = new Stream(target, response);
        open.computeIfAbsent(target, absent -> new LinkedHashSet<>()).add(stream);
        count++;
        // A cancelled call and a closed connection both arrive here.
        response.exceptionHandler(gone -> scheduler.execute(() -> remove(stream)));
        if (overviews.justNoticed(target)) {
            stream.send(true);
        }
        overviews.whenFresh(stream::update);
        if (!ticking) {
            ticking = true;
            tick();
        }
    }

    int count() {
        return count;
    }

    /** At zero it repeats even a state that KEDA has heard, since KEDA has plainly not acted on it. */
    void wakeNoticed(Workload workload) {
        for (Stream stream : open.getOrDefault(ScaledObjectTarget.of(workload.id()), Set.of())) {
            if (workload.replicas() == 0 || !stream.lastSent.orElse(false)) {
                stream.send(true);
            }
        }
    }

    /** Ends each with status OK, after which KEDA opens another without backing off. */
    void close() {
        closed = true;
        for (Stream stream : all()) {
            remove(stream);
            stream.response.end();
        }
    }

    private void tick() {
        ticking = count > 0;
        if (ticking) {
            overviews.whenFresh(() -> {
                scheduler.after(OverviewCache.MAX_AGE, this::tick);
                all().forEach(Stream::update);
            });
        }
    }

    private List<Stream> all() {
        return open.values().stream().flatMap(Set::stream).toList();
    }

    private void remove(Stream stream) {
        stream.ended = true;
        Set<Stream> same = open.get(stream.target);
        if (same != null && same.remove(stream)) {
            count--;
            if (same.isEmpty()) {
                open.remove(stream.target);
            }
        }
    }

    private final class Stream {
        private final ScaledObjectTarget target;
        private final GrpcServerResponse<Buffer, Buffer> response;
        private Optional<Boolean> lastSent = Optional.empty();
        private long sentAt;
        private boolean ended;

        Stream(ScaledObjectTarget target, GrpcServerResponse<Buffer, Buffer> response) {
            this.target = target;
            this.response = response;
        }

        void update() {
            Optional<Boolean> active =
                    overviews.find(target).map(overviews::read).flatMap(RevisionMetrics::active);
            if (active.isEmpty()) {
                lastSent = active;
            } else if (!active.equals(lastSent) || clock.nanos() - sentAt >= HEARTBEAT.toNanos()) {
                send(active.get());
            }
        }

        /** A caller that does not read gets no backlog, only the state as it is when it reads again. */
        void send(boolean active) {
            if (!ended && !response.isCancelled() && !response.writeQueueFull()) {
                lastSent = Optional.of(active);
                sentAt = clock.nanos();
                response.write(KedaMessages.active(active));
            }
        }
    }
}
