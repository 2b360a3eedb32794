package io.wakeline.platform.kubernetes.catalog;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.probe.PodReadiness;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Settings;
import io.wakeline.state.MemoryStore;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The catalog and the claim store of a leading interceptor. The test's thread is their scheduler, and their watch. */
class CatalogFixture implements Scheduler, Platform.Watcher {
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Queue<Map.Entry<Long, Runnable>> timers = new PriorityQueue<>(Map.Entry.comparingByKey());
    private long now;

    final Map<String, Workload> published = new HashMap<>();
    final MemoryStore store;
    final WorkloadCatalog catalog;
    final ClaimStore claimStore;
    final CompletionStage<Void> started;
    ClaimShards.EmittedWarnings emitted = new ClaimShards.EmittedWarnings(Map.of(), Set.of());

    CatalogFixture(MemoryStore store, List<ScaleTarget> there) {
        this.store = store;
        // No pod here has an address, so none is probed.
        catalog = new WorkloadCatalog(
                () -> now,
                this,
                new OperatorSettings(Settings.DEFAULTS, AllowedHosts.ANY),
                new PodReadiness(null, () -> 0, this),
                pod -> {});
        claimStore = new ClaimStore(this, catalog, store, (ref, first) -> CompletableFuture.completedFuture(true));
        there.forEach(this::apply);
        runTasks();
        catalog.watch(this);
        started = catalog.start(id -> false);
    }

    /** A labelled Deployment with one port. {@code made} is in seconds, and names it apart from a namesake. */
    static ScaleTarget deployment(String ref, long made, int replicas, Map<String, String> annotations) {
        ObjectRef name = ObjectRef.of(ObjectRef.Kind.DEPLOYMENT, ref);
        String uid = "%036d".formatted(made);
        ScaleTarget.Declared declared = new ScaleTarget.Declared(
                annotations,
                List.of(new ContainerPortView("app", "", 80)),
                Map.of(),
                "",
                "template",
                OptionalInt.empty());
        return new ScaleTarget(
                name, uid, 1, made, replicas, Optional.empty(), false, false, Optional.empty(), declared);
    }

    /** The same, cut down from the API's object as a watch does it. */
    static ScaleTarget watched(String ref, long made, Map<String, String> annotations) {
        ObjectRef name = ObjectRef.of(ObjectRef.Kind.DEPLOYMENT, ref);
        Map<String, String> prefixed = new HashMap<>();
        annotations.forEach((key, value) -> prefixed.put("wakeline.io/" + key, value));
        Deployment object = new DeploymentBuilder()
                .withNewMetadata()
                .withNamespace(name.namespace())
                .withName(name.name())
                .withUid("%036d".formatted(made))
                .withCreationTimestamp(Instant.ofEpochSecond(made).toString())
                .withLabels(WakelineLabels.ENROLLED)
                .withAnnotations(prefixed)
                .endMetadata()
                .withNewSpec()
                .withNewTemplate()
                .withNewSpec()
                .addNewContainer()
                .withName("app")
                .addNewPort()
                .withContainerPort(80)
                .endPort()
                .endContainer()
                .endSpec()
                .endTemplate()
                .endSpec()
                .build();
        return ScaleTarget.of(object);
    }

    CatalogFixture apply(ScaleTarget target) {
        catalog.cache().putTarget(target.ref(), Optional.of(target));
        return this;
    }

    CatalogFixture delete(ScaleTarget target) {
        catalog.cache().putTarget(target.ref(), Optional.empty());
        return this;
    }

    /** Tells whether there was one. */
    boolean runTask() {
        Runnable task = tasks.poll();
        if (task != null) {
            task.run();
        }
        return task != null;
    }

    void runTasks() {
        while (runTask()) {}
    }

    void pass(Duration time) {
        runTasks();
        now += time.toNanos();
        while (!timers.isEmpty() && timers.peek().getKey() <= now) {
            tasks.add(timers.remove().getValue());
        }
        runTasks();
    }

    /** What the leader does twice a second. */
    CatalogFixture reconcile() {
        runTasks();
        claimStore.lead(emitted, 0);
        runTasks();
        return this;
    }

    /** Reconciles until two passes in a row write nothing. */
    CatalogFixture settle() {
        for (int quiet = 0, passes = 0; quiet < 2; passes++) {
            if (passes > 100) {
                throw new AssertionError("it keeps writing: " + store.written);
            }
            int before = store.written.size();
            reconcile();
            quiet = store.written.size() == before ? quiet + 1 : 0;
        }
        return this;
    }

    Workload workload(ScaleTarget target) {
        return published.get(target.ref().toString());
    }

    List<String> problems(ScaleTarget target) {
        WorkloadCatalog.Entry entry = catalog.entries().stream()
                .filter(one -> one.target().ref().equals(target.ref()))
                .findFirst()
                .orElseThrow();
        return claimStore
                .overQuota(entry)
                .map(List::of)
                .orElse(entry.enrolment().problems().stream()
                        .map(Problem::message)
                        .toList());
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public void after(Duration delay, Runnable task) {
        timers.add(Map.entry(now + delay.toNanos(), task));
    }

    @Override
    public void changed(Workload workload) {
        published.put(key(workload.id()), workload);
    }

    @Override
    public void removed(RevisionId id) {
        published.remove(key(id));
    }

    private static String key(RevisionId id) {
        return id.app().namespace() + "/" + id.name();
    }
}
