package io.wakeline.loadtest.decisions;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.Platform;
import io.wakeline.settings.Settings;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Accepts every write, and has the instances ready by the next round. */
final class FakePlatform implements Platform {
    private static final InetSocketAddress UNUSED = InetSocketAddress.createUnresolved("localhost", 1);

    private record Resize(RevisionId id, int replicas, Set<String> victims) {}

    private final Map<RevisionId, Workload> workloads = new LinkedHashMap<>();
    private final List<Watcher> watchers = new ArrayList<>();
    private final List<Resize> accepted = new ArrayList<>();
    private long serial;

    int raised;
    int lowered;

    FakePlatform(int revisions, Settings settings) {
        for (int i = 0; i < revisions; i++) {
            RevisionId id = RevisionId.of("team-" + i % 100, "app-" + i, "app-" + i + "-v1");
            workloads.put(id, workload(new Revision(id, settings), new ArrayList<>(), 1));
        }
    }

    Collection<Workload> workloads() {
        return workloads.values();
    }

    @Override
    public void watch(Watcher watcher) {
        watchers.add(watcher);
        workloads.values().forEach(watcher::changed);
    }

    @Override
    public CompletionStage<Write> wake(RevisionId id) {
        return CompletableFuture.completedStage(Write.CONFLICT); // None is ever at zero.
    }

    @Override
    public CompletionStage<Write> resize(RevisionId id, long version, int replicas, Set<String> victims) {
        accepted.add(new Resize(id, replicas, victims));
        return CompletableFuture.completedStage(Write.DONE);
    }

    /** Carries out the writes, which is the platform's work and so not timed. */
    void catchUp() {
        for (Resize resize : accepted) {
            Workload before = Objects.requireNonNull(workloads.get(resize.id()));
            raised += resize.replicas() > before.replicas() ? 1 : 0;
            lowered += resize.replicas() < before.replicas() ? 1 : 0;
            List<Instance> kept = new ArrayList<>(before.instances());
            kept.removeIf(instance -> resize.victims().contains(instance.id()));
            Workload after = workload(before.revision(), kept, resize.replicas());
            workloads.put(resize.id(), after);
            watchers.forEach(watcher -> watcher.changed(after));
        }
        accepted.clear();
    }

    private Workload workload(Revision revision, List<Instance> instances, int replicas) {
        while (instances.size() < replicas) {
            instances.add(new Instance("pod-" + ++serial, UNUSED, Instance.Phase.READY));
        }
        return new Workload(revision, replicas, ++serial, instances, Optional.empty(), false, WorkloadTraits.of("v1"));
    }
}
