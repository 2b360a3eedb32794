package io.wakeline.platform.kubernetes;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.enrol.EnrolmentContext;
import io.wakeline.platform.kubernetes.enrol.NamespaceIndex;
import io.wakeline.platform.kubernetes.probe.PodReadiness;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.StartObstacle;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the inventory into workloads, and tells the watchers of each that changes. Belongs to the scheduler. Nothing is
 * published before the first full list, since a Deployment whose pods are not known yet would look dead.
 *
 * <p>The Lease and every wake's probes share the scheduler, so each task does a few objects of one namespace and then
 * goes to the back.
 */
final class WorkloadCatalog implements ObjectCache.Listener {
    /** An enrolled object, with its workload if it is served. */
    record Entry(
            ScaleTarget target,
            EnrolledWorkload enrolment,
            Optional<Workload> workload,
            Optional<StartObstacleTracker.Finding> obstacle) {}

    static final int OBJECTS_IN_A_TURN = 10;

    /** Few enough for the thread to pass its health checks, and enough to outrun the changes that arrive meanwhile. */
    private static final int FIRST_TURNS_IN_A_TASK = 50;

    private static final Logger LOG = LoggerFactory.getLogger(WorkloadCatalog.class);

    private final Scheduler scheduler;
    private final OperatorRules rules;
    private final Consumer<ObjectRef> hurryKubelet;
    private final ObjectCache cache = new ObjectCache(this);
    private final ClaimShards registers = new ClaimShards();
    private final StartObstacleTracker obstacles;
    private final WorkloadBuilder workloads;
    private final List<Platform.Watcher> watchers = new ArrayList<>();
    private final Map<ObjectRef, Entry> entries = new HashMap<>();
    private final Map<RevisionId, Entry> served = new ConcurrentHashMap<>();
    private final ReconcileQueue pending = new ReconcileQueue();
    private final Map<String, NamespaceIndex> index = new HashMap<>();

    /** The namespaces whose neighbours are out of date, and whether that is for a Service, which may bear on all. */
    private final Map<String, Boolean> outdated = new HashMap<>();

    private Set<String> changed = new HashSet<>();
    private Predicate<RevisionId> holding = id -> false;
    private boolean started;
    private boolean scheduled;

    /** {@code hurryKubelet} makes the kubelet probe a pod now. */
    WorkloadCatalog(
            Clock clock,
            Scheduler scheduler,
            OperatorRules rules,
            PodReadiness readiness,
            Consumer<ObjectRef> hurryKubelet) {
        this.scheduler = scheduler;
        this.rules = rules;
        this.hurryKubelet = hurryKubelet;
        this.obstacles = new StartObstacleTracker(clock, scheduler, owner -> touch(owner, false));
        this.workloads =
                new WorkloadBuilder(registers, readiness, obstacles, pod -> new Subject(pod.ref(), pod.owner()));
    }

    /** Completes, on the scheduler, once all that has been listed is published. */
    CompletionStage<Void> start(Predicate<RevisionId> holds) {
        holding = holds;
        CompletableFuture<Void> published = new CompletableFuture<>();
        publishListed(published);
        return published;
    }

    private void publishListed(CompletableFuture<Void> published) {
        for (int turn = 0; turn < FIRST_TURNS_IN_A_TASK && !pending.isEmpty(); turn++) {
            takeTurn();
        }
        if (pending.isEmpty()) {
            started = true;
            published.complete(null);
        } else {
            scheduler.execute(() -> publishListed(published));
        }
    }

    void watch(Platform.Watcher watcher) {
        watchers.add(watcher);
        served.values().forEach(entry -> watcher.changed(entry.workload().orElseThrow()));
    }

    ObjectCache cache() {
        return cache;
    }

    ClaimShards registers() {
        return registers;
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    /** Empty while changes to the namespace are still being taken in. */
    Optional<List<Entry>> entriesIn(String namespace) {
        return pending.has(namespace)
                ? Optional.empty()
                : Optional.of(cache.ownersIn(namespace).stream()
                        .map(target -> entries.get(target.ref()))
                        .filter(Objects::nonNull)
                        .toList());
    }

    /** The namespaces in which an object or its enrolment has changed since the last call. */
    Set<String> takeChanged() {
        Set<String> taken = changed;
        changed = new HashSet<>();
        return taken;
    }

    /** Any thread may ask. */
    Optional<Entry> find(RevisionId id) {
        return Optional.ofNullable(served.get(id));
    }

    boolean holding(RevisionId id) {
        return holding.test(id);
    }

    /** Makes the kubelet try at once the pods that wait for a Secret or a ConfigMap, as it would only every 12 s. */
    void retryConfig(ObjectRef owner) {
        cache.podsOf(owner).stream()
                .filter(pod ->
                        pod.obstacle().filter(StartObstacle::awaitsConfig).isPresent())
                .limit(1)
                .forEach(pod -> hurryKubelet.accept(pod.ref()));
    }

    void registerChanged(String namespace) {
        cache.ownersIn(namespace).forEach(target -> touch(target.ref(), false));
    }

    /** Notes what only an Event tells: that a pod waits for a volume whose Secret or ConfigMap does not exist. */
    void cannotMount(PodView pod, String why) {
        if (cache.podsOf(pod.owner()).contains(pod)) {
            obstacles.cannotMount(pod, why);
            touch(pod.owner(), false);
        }
    }

    @Override
    public void ownerChanged(ObjectRef owner, boolean redeclared) {
        if (redeclared) {
            outdated.putIfAbsent(owner.namespace(), false);
        }
        touch(owner, redeclared);
    }

    @Override
    public void servicesChanged(String namespace) {
        outdated.put(namespace, true);
        pending.add(namespace);
        scheduleTurn();
    }

    @Override
    public void podChanged(PodView pod, boolean gone) {
        obstacles.podChanged(pod, gone);
        if (gone) {
            workloads.forget(pod);
        }
        if (entries.containsKey(pod.owner())) {
            touch(pod.owner(), false);
        }
    }

    private void touch(ObjectRef ref, boolean enrolAgain) {
        pending.add(ref, enrolAgain);
        scheduleTurn();
    }

    private void scheduleTurn() {
        if (started && !scheduled && !pending.isEmpty()) {
            scheduled = true;
            scheduler.execute(() -> {
                scheduled = false;
                takeTurn();
                scheduleTurn();
            });
        }
    }

    private void takeTurn() {
        String namespace = pending.nextNamespace();
        Boolean forService = outdated.remove(namespace);
        if (forService != null) {
            indexNeighbours(namespace, forService);
        }
        pending.take(namespace, OBJECTS_IN_A_TURN).forEach((ref, enrolAgain) -> {
            try {
                publish(ref, enrolAgain);
            } catch (RuntimeException e) {
                LOG.error("{} cannot be understood, and stays as it was last seen", ref, e);
            }
        });
    }

    private void indexNeighbours(String namespace, boolean forService) {
        Collection<ScaleTarget> targets = cache.ownersIn(namespace);
        NamespaceIndex before = index.remove(namespace);
        if (targets.isEmpty()) {
            return;
        }
        NamespaceIndex after = new NamespaceIndex(rules.defaults(), targets, cache.servicesIn(namespace));
        index.put(namespace, after);
        targets.stream()
                .filter(target -> forService
                        || before == null
                        || !before.bearingOn(target).equals(after.bearingOn(target)))
                .forEach(target -> pending.add(target.ref(), true));
    }

    private void publish(ObjectRef ref, boolean enrolAgain) {
        Optional<Entry> before = Optional.ofNullable(entries.get(ref));
        Optional<Entry> after = cache.target(ref).map(target -> entry(target, before, enrolAgain));
        entries.compute(ref, (same, old) -> after.orElse(null));
        if (enrolAgain || !before.map(Entry::target).equals(after.map(Entry::target))) {
            changed.add(ref.namespace());
        }
        Optional<Workload> was = before.flatMap(Entry::workload);
        Optional<Workload> is = after.flatMap(Entry::workload);
        if (is.isPresent()) {
            served.put(is.get().id(), after.orElseThrow());
            if (!is.equals(was)) {
                watchers.forEach(watcher -> watcher.changed(is.get()));
            }
        } else {
            cache.podsOf(ref).forEach(workloads::forget);
            obstacles.forget(ref);
        }
        // A Deployment may just have taken over the id of a StatefulSet of its name.
        if (was.isPresent()
                && !was.map(Workload::id).equals(is.map(Workload::id))
                && served.remove(was.get().id(), before.orElseThrow())) {
            watchers.forEach(watcher -> watcher.removed(was.get().id()));
        }
    }

    private Entry entry(ScaleTarget target, Optional<Entry> before, boolean enrolAgain) {
        ObjectRef ref = target.ref();
        Optional<EnrolledWorkload> last =
                before.filter(old -> old.target().uid().equals(target.uid())).map(Entry::enrolment);
        EnrolledWorkload enrolment = last.isPresent() && !enrolAgain
                ? last.get()
                : EnrolledWorkload.of(
                        target,
                        last,
                        new EnrolmentContext(
                                rules.defaults(),
                                rules.allowedHosts(),
                                Objects.requireNonNull(index.get(ref.namespace())),
                                cache.hpaOf(ref)));
        return enrolment.served()
                ? workloads.of(target, enrolment, cache.podsOf(ref), !started)
                : new Entry(target, enrolment, Optional.empty(), Optional.empty());
    }

    private final class Subject implements PodReadiness.Subject {
        private final ObjectRef pod;
        private final ObjectRef owner;

        Subject(ObjectRef pod, ObjectRef owner) {
            this.pod = pod;
            this.owner = owner;
        }

        @Override
        public boolean requestsWait() {
            Entry entry = entries.get(owner);
            return entry != null && holding(entry.enrolment().revision().id());
        }

        @Override
        public void changed() {
            touch(owner, false);
        }

        @Override
        public void hurryKubelet() {
            hurryKubelet.accept(pod);
        }
    }
}
