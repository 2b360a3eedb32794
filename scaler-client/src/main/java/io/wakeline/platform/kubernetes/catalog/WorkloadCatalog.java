package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.enrol.EnrolmentContext;
import io.wakeline.platform.kubernetes.enrol.NamespaceIndex;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.probe.PodReadiness;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.StartObstacle;
import io.wakeline.problem.Problem;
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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the cached objects into workloads, and tells the watchers of each change. Belongs to the scheduler. Nothing is
 * published before the first full list, since a Deployment whose pods are not known yet would look dead.
 *
 * <p>The Lease and every wake's probes share the scheduler, so each task does a few objects of one namespace and then
 * goes to the back.
 */
public final class WorkloadCatalog implements ObjectCache.Listener {
    /** An enrolled object, with its workload if it is served. */
    public record Entry(
            ScaleTarget target, EnrolledWorkload enrolment, Optional<Workload> workload, Optional<Problem> obstacle) {
        public ObjectRef ref() {
            return target.ref();
        }

        RevisionId id() {
            return enrolment.revision().id();
        }
    }

    static final int BATCH_SIZE = 10;

    /** Few enough for the thread to pass its health checks, and enough to outrun the changes that arrive meanwhile. */
    private static final int STARTUP_BATCHES_PER_TASK = 50;

    private static final Logger LOG = LoggerFactory.getLogger(WorkloadCatalog.class);

    private final Scheduler scheduler;
    private final OperatorSettings operator;
    private final PodReadiness readiness;
    private final Consumer<ObjectRef> hurryKubelet;
    private final ObjectCache cache = new ObjectCache(this);
    private final ClaimShards claims = new ClaimShards();
    private final StartObstacleTracker obstacles;
    private final WorkloadBuilder workloads;
    private final List<Platform.Watcher> watchers = new ArrayList<>();
    private final Map<ObjectRef, Entry> entries = new HashMap<>();
    private final Map<RevisionId, Entry> served = new ConcurrentHashMap<>();
    private final ReconcileQueue pending = new ReconcileQueue();
    private final Map<String, NamespaceIndex> index = new HashMap<>();

    /** The namespaces whose index is out of date, and whether a Service changed, which may affect any object. */
    private final Map<String, Boolean> outdated = new HashMap<>();

    private Set<String> changed = new HashSet<>();
    private Predicate<RevisionId> holding = id -> false;
    private boolean started;
    private boolean scheduled;

    /** {@code hurryKubelet} makes the kubelet probe a pod now. */
    public WorkloadCatalog(
            Clock clock,
            Scheduler scheduler,
            OperatorSettings operator,
            PodReadiness readiness,
            Consumer<ObjectRef> hurryKubelet) {
        this.scheduler = scheduler;
        this.operator = operator;
        this.readiness = readiness;
        this.hurryKubelet = hurryKubelet;
        this.obstacles = new StartObstacleTracker(clock, scheduler, target -> enqueue(target, false));
        this.workloads = new WorkloadBuilder(claims, readiness, obstacles, pod -> callbacks(pod.ref(), pod.owner()));
    }

    /** Completes, on the scheduler, once all that has been listed is published. */
    public CompletionStage<Void> start(Predicate<RevisionId> holds) {
        holding = holds;
        CompletableFuture<Void> published = new CompletableFuture<>();
        publishListed(published);
        return published;
    }

    private void publishListed(CompletableFuture<Void> published) {
        for (int batch = 0; batch < STARTUP_BATCHES_PER_TASK && !pending.isEmpty(); batch++) {
            reconcileBatch();
        }
        if (pending.isEmpty()) {
            started = true;
            published.complete(null);
        } else {
            scheduler.execute(() -> publishListed(published));
        }
    }

    public void watch(Platform.Watcher watcher) {
        watchers.add(watcher);
        served.values().forEach(entry -> watcher.changed(entry.workload().orElseThrow()));
    }

    public ObjectCache cache() {
        return cache;
    }

    ClaimShards claims() {
        return claims;
    }

    public Collection<Entry> entries() {
        return entries.values();
    }

    /** Empty while changes to the namespace are still being taken in. */
    Optional<List<Entry>> entriesIn(String namespace) {
        return pending.has(namespace)
                ? Optional.empty()
                : Optional.of(cache.targetsIn(namespace).stream()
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
    public Optional<Entry> find(RevisionId id) {
        return Optional.ofNullable(served.get(id));
    }

    boolean holding(RevisionId id) {
        return holding.test(id);
    }

    /** Makes the kubelet try at once the pods that wait for a Secret or a ConfigMap, as it would only every 12 s. */
    void retryConfig(ObjectRef target) {
        cache.podsOf(target).stream()
                .filter(pod -> pod.obstacle().stream().anyMatch(StartObstacle::awaitsConfig))
                .limit(1)
                .forEach(pod -> hurryKubelet.accept(pod.ref()));
    }

    void claimsChanged(String namespace) {
        cache.targetsIn(namespace).forEach(target -> enqueue(target.ref(), false));
    }

    /** Notes what only an Event tells: that a pod waits for a volume whose Secret or ConfigMap does not exist. */
    void cannotMount(PodView pod, String why) {
        if (cache.podsOf(pod.owner()).contains(pod)) {
            obstacles.cannotMount(pod, why);
            enqueue(pod.owner(), false);
        }
    }

    @Override
    public void targetChanged(ObjectRef target, boolean redeclared) {
        if (redeclared) {
            outdated.putIfAbsent(target.namespace(), false);
        }
        enqueue(target, redeclared);
    }

    @Override
    public void servicesChanged(String namespace) {
        outdated.put(namespace, true);
        pending.add(namespace);
        scheduleBatch();
    }

    @Override
    public void podChanged(PodView pod, boolean gone) {
        obstacles.podChanged(pod, gone);
        if (gone) {
            readiness.forget(pod.uid());
        }
        if (entries.containsKey(pod.owner())) {
            enqueue(pod.owner(), false);
        }
    }

    private void enqueue(ObjectRef ref, boolean enrolAgain) {
        pending.add(ref, enrolAgain);
        scheduleBatch();
    }

    private void scheduleBatch() {
        if (started && !scheduled && !pending.isEmpty()) {
            scheduled = true;
            scheduler.execute(() -> {
                scheduled = false;
                reconcileBatch();
                scheduleBatch();
            });
        }
    }

    private void reconcileBatch() {
        String namespace = pending.nextNamespace();
        Boolean forService = outdated.remove(namespace);
        if (forService != null) {
            reindex(namespace, forService);
        }
        pending.take(namespace, BATCH_SIZE).forEach((ref, enrolAgain) -> {
            try {
                publish(ref, enrolAgain);
            } catch (RuntimeException e) {
                LOG.error("{} cannot be understood, and stays as it was last seen", ref, e);
            }
        });
    }

    private void reindex(String namespace, boolean forService) {
        Collection<ScaleTarget> targets = cache.targetsIn(namespace);
        NamespaceIndex before = index.remove(namespace);
        if (targets.isEmpty()) {
            return;
        }
        NamespaceIndex after = new NamespaceIndex(operator.defaults(), targets, cache.servicesIn(namespace));
        index.put(namespace, after);
        targets.stream()
                .filter(target -> forService
                        || before == null
                        || !before.relationsOf(target).equals(after.relationsOf(target)))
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
            cache.podsOf(ref).forEach(pod -> readiness.forget(pod.uid()));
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
        EnrolledWorkload enrolment = last.isPresent() && !enrolAgain ? last.get() : enrol(target, last);
        return enrolment.served()
                ? workloads.of(target, enrolment, cache.podsOf(ref), !started)
                : new Entry(target, enrolment, Optional.empty(), Optional.empty());
    }

    private EnrolledWorkload enrol(ScaleTarget target, Optional<EnrolledWorkload> last) {
        NamespaceIndex others = Objects.requireNonNull(index.get(target.ref().namespace()));
        var context =
                new EnrolmentContext(operator.defaults(), operator.allowedHosts(), others, cache.hpaOf(target.ref()));
        return EnrolledWorkload.of(target, last, context);
    }

    private PodReadiness.Callbacks callbacks(ObjectRef pod, ObjectRef owner) {
        BooleanSupplier requestsWait = () -> {
            Entry entry = entries.get(owner);
            return entry != null && holding(entry.id());
        };
        return new PodReadiness.Callbacks(requestsWait, () -> enqueue(owner, false), () -> hurryKubelet.accept(pod));
    }
}
