package io.wakeline.platform.kubernetes;

import static java.time.Duration.ofMillis;

import io.wakeline.app.PortRoute;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.ConfigMapStore;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.service.InterceptorPods;
import io.wakeline.platform.kubernetes.service.ServicePortRoutes;
import io.wakeline.probe.Prober;
import io.wakeline.settings.Settings;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One interceptor's Kubernetes side on a {@link FakeCluster}. The test says whether it leads and what it holds. */
public final class PlatformFixture implements Leadership, Platform.Watcher {
    private static final Prober PROBER = new Prober();

    public final ClusterContext context;
    public final KubernetesPlatform platform;
    public final InterceptorPods interceptors;
    public final ServicePortRoutes portRoutes;
    public final Set<RevisionId> holding = new HashSet<>();
    public Map<Integer, PortRoute> routes = Map.of();
    public boolean certain = true;

    /** What every interceptor answers. By default none knows the call, as in the first release. */
    public CompletionStage<Set<Integer>> openPorts = CompletableFuture.failedStage(new IOException("404"));

    private final FakeCluster cluster;
    private final Map<RevisionId, Workload> workloads = new HashMap<>();

    public PlatformFixture(FakeCluster cluster, String pod) {
        this(cluster, pod, new OperatorSettings(Settings.DEFAULTS, AllowedHosts.ANY));
    }

    public PlatformFixture(FakeCluster cluster, String pod, OperatorSettings operator) {
        this.cluster = cluster;
        context = cluster.connect(pod);
        DocumentStore store = new ConfigMapStore(context);
        platform = new KubernetesPlatform(context, operator, this, store, PROBER);
        interceptors = new InterceptorPods(context);
        portRoutes = new ServicePortRoutes(
                context, platform.catalog(), this, interceptors, store, name -> openPorts, PROBER);
    }

    /** Returns after the first reconciliation. */
    public PlatformFixture start() {

        cluster.startWatches(context);

        platform.watch(this);
        cluster.join(platform.start(holding::contains, List::of, portRoutes::problems, Set::of));
        portRoutes.start(latest -> routes = latest);
        cluster.join(platform.warmUp());
        cluster.pass(ofMillis(500));
        return this;
    }

    public static RevisionId id(String key) {
        String[] parts = key.split("/", 3);
        return RevisionId.of(parts[1], parts[2], parts[2]);
    }

    public boolean serves(String key) {
        return workloads.containsKey(id(key));
    }

    public Workload workload(String key) {
        return Objects.requireNonNull(workloads.get(id(key)), key);
    }

    /** Waits for the watch to bring the object's latest version. */
    public Workload awaitLatest(String key) {
        cluster.await(() -> serves(key) && workload(key).version() == cluster.server.version(key));
        return workload(key);
    }

    public List<String> problems() {
        return platform.problems().stream()
                .map(problem -> problem.object() + ": " + problem.message())
                .toList();
    }

    @Override
    public OptionalLong epoch() {
        return OptionalLong.of(1);
    }

    @Override
    public boolean certain() {
        return certain;
    }

    @Override
    public void changed(Workload workload) {
        workloads.put(workload.id(), workload);
    }

    @Override
    public void removed(RevisionId id) {
        workloads.remove(id);
    }
}
