package io.wakeline.hold;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.settings.Settings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A revision's queue with no sockets around it, and a record of its callbacks. */
final class QueueFixture implements QueueListener {
    final List<String> events = new ArrayList<>();
    final Map<String, QueueEntry> entries = new HashMap<>();
    final List<TrackedInstance> slowStarted = new ArrayList<>();
    final RevisionQueue queue;

    /** That of the routes by which the next requests come. */
    long routeVersion;

    int retriesAsked;

    private final Settings settings;

    /** Whether the next requests take no socket while they are held. */
    boolean spareSockets;

    QueueFixture(Settings settings, SharedBudget memory) {
        this(settings, new RequestBudgets(memory, new SharedBudget(1 << 20)));
    }

    QueueFixture(Settings settings, RequestBudgets budgets) {
        this.settings = settings;
        queue = new RevisionQueue(workload(0, Optional.empty()), budgets, this, starved -> events.add("starved"));
    }

    QueueFixture(Settings settings) {
        this(settings, new SharedBudget(1 << 30));
    }

    /** A request whose name starts with "ignored" is. */
    AdmissionResult enqueue(String request, long millis) {
        QueueEntry entry = new QueueEntry(
                admission -> events.add(
                        request + " " + (admission == AdmissionResult.GRANTED ? instanceOf(request) : admission)),
                true,
                100,
                0);
        entries.put(request, entry);
        entry.onSpareSocket(spareSockets)
                .route(TrafficSplit.of(queue, routeVersion), null, request.startsWith("ignored"));
        return queue.enqueue(entry, millis * 1_000_000);
    }

    private String instanceOf(String request) {
        return Objects.requireNonNull(entries.get(request)).instance().id();
    }

    void remove(String request, long millis) {
        queue.remove(entries.get(request), millis * 1_000_000);
    }

    void ready(String... instances) {
        queue.update(workload(instances.length, Optional.empty(), instances), Set.of(), 0);
    }

    Workload workload(int replicas, Optional<String> obstacle, String... instances) {
        InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
        return new Workload(
                new Revision(RevisionId.of("test", "app", "app"), settings),
                replicas,
                1,
                Stream.of(instances)
                        .map(id -> new Instance(id, address, Instance.Phase.READY))
                        .toList(),
                obstacle,
                false,
                WorkloadTraits.of("v1"));
    }

    @Override
    public void wake(RevisionQueue of, String why, BooleanSupplier needed) {
        throw new AssertionError("A queue says that it needs an instance, and others wake it");
    }

    @Override
    public void drained(RevisionQueue drained) {
        events.add("drained");
    }

    @Override
    public void unreachable(RevisionQueue of, TrackedInstance tracked) {
        events.add(tracked.id() + " unreachable");
    }

    @Override
    public void slowStartLimited(RevisionQueue of, TrackedInstance tracked) {
        slowStarted.add(tracked);
    }

    @Override
    public void lacksSockets(RevisionQueue of) {
        retriesAsked++;
    }

    @Override
    public void coldStartEnded(RevisionQueue warmed, long nanos) {}
}
