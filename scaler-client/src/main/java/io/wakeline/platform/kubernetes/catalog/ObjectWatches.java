package io.wakeline.platform.kubernetes.catalog;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.autoscaling.v1.HorizontalPodAutoscaler;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.KindDiscovery;
import io.wakeline.platform.kubernetes.api.SlimInformer;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.view.NamespaceView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.platform.kubernetes.view.RouteBackends;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Fills the {@link ObjectCache} from the API server. Objects become views as they arrive, off the scheduler. */
public final class ObjectWatches {
    private static final List<ResourceName> GATEWAY_ROUTES = List.of(
            ResourceName.parse("httproutes.gateway.networking.k8s.io"),
            ResourceName.parse("grpcroutes.gateway.networking.k8s.io"));

    private final ClusterContext cluster;
    private final ObjectCache cache;
    private final Map<String, String> targetLabels;
    private final Optional<CustomKinds> customKinds;
    private final Consumer<Deployment> offerDeployment;
    private final Consumer<StatefulSet> offerStatefulSet;
    private final Consumer<Pod> offerPod;

    public ObjectWatches(ClusterContext cluster, OperatorSettings operator, ObjectCache cache) {
        this.cluster = cluster;
        this.cache = cache;
        // Members have no label, and nor have the workloads that an object of a listed kind owns.
        targetLabels = operator.environments() || !operator.kinds().isEmpty() ? Map.of() : WakelineLabels.ENROLLED;
        customKinds = operator.kinds().isEmpty()
                ? Optional.empty()
                : Optional.of(new CustomKinds(cluster, operator.kinds(), cache));
        offerDeployment = watchTargets(Deployment::new, ObjectRef.Kind.DEPLOYMENT);
        offerStatefulSet = watchTargets(StatefulSet::new, ObjectRef.Kind.STATEFUL_SET);
        offerPod = customKinds
                .map(kinds -> watch(Pod::new, Map.of(), CustomKindPods.LabelledPod::of, kinds.pods()::put))
                .orElseGet(() -> watch(Pod::new, Map.of(), PodView::of, cache::putPod));
        watch(Service::new, Map.of(), one -> Optional.of(ServiceView.of(one)), cache::putService);
        watch(HorizontalPodAutoscaler::new, Map.of(), ObjectWatches::target, cache::putHpa);
        if (operator.environments()) {
            cluster.watches()
                    .addNamespaces(
                            cluster.namespaces(),
                            WakelineLabels.ENROLLED,
                            sink(
                                    (Namespace one) -> Optional.of(NamespaceView.of(one.getMetadata())),
                                    cache::putEnvironment));
            watchRoutes(ObjectRef.Kind.INGRESS);
            GATEWAY_ROUTES.forEach(name -> KindDiscovery.start(cluster, name, false, this::watchRoutes));
        }
    }

    /** What is wrong with the listed kinds and their objects. */
    public List<Problem> problems() {
        return customKinds.map(CustomKinds::problems).orElse(List.of());
    }

    private <T extends HasMetadata> Consumer<T> watchTargets(Supplier<T> blank, ObjectRef.Kind kind) {
        BiConsumer<ObjectRef, Optional<ScaleTarget>> keep =
                customKinds.isPresent() ? customKinds.get()::putBuiltIn : cache::putTarget;
        return watch(
                blank,
                targetLabels,
                one -> Optional.of(ScaleTarget.of(one)),
                (key, view) -> keep.accept(ObjectRef.of(kind, key), view));
    }

    private void watchRoutes(ObjectRef.Kind kind) {
        record Backends(Set<ObjectRef> services, boolean outdated) {}
        Function<GenericKubernetesResource, Optional<Backends>> read = route -> Optional.of(new Backends(
                RouteBackends.of(route.getMetadata().getNamespace(), route.getAdditionalProperties()),
                RouteBackends.statusIsOutdated(
                        Objects.requireNonNullElse(route.getMetadata().getGeneration(), 0L),
                        route.getAdditionalProperties())));
        cluster.watches().add(kind, cluster.namespaces(), sink(read, (key, found) -> {
            Backends backends = found.orElse(new Backends(Set.of(), false));
            cache.putRoute(ObjectRef.of(kind, key), backends.services(), backends.outdated());
        }));
    }

    private <T extends HasMetadata, V> Consumer<T> watch(
            Supplier<T> blank,
            Map<String, String> labels,
            Function<T, Optional<V>> toView,
            BiConsumer<String, Optional<V>> keep) {
        return cluster.watches().add(blank, cluster.namespaces(), labels, sink(toView, keep));
    }

    private <T, V> SlimInformer.Sink<T> sink(Function<T, Optional<V>> toView, BiConsumer<String, Optional<V>> keep) {
        return (key, object) -> {
            Optional<V> view = object.flatMap(toView);
            cluster.scheduler().execute(() -> keep.accept(key, view));
        };
    }

    /** An autoscaler may leave out the API version of a Deployment or a StatefulSet. */
    private static Optional<ObjectRef> target(HorizontalPodAutoscaler hpa) {
        var target = hpa.getSpec().getScaleTargetRef();
        ObjectRef.Kind kind = ObjectRef.Kind.named(target.getKind())
                .orElseGet(() -> ObjectRef.Kind.of(target.getKind(), Objects.toString(target.getApiVersion(), "v1")));
        return Optional.of(new ObjectRef(kind, hpa.getMetadata().getNamespace(), target.getName()));
    }

    /** Reads a scale target and its pods directly, in case a watch is stalled. */
    CompletionStage<Void> reread(ScaleTarget target) {
        ApiClient api = cluster.api();
        ObjectRef ref = target.ref();
        String itsPods = ApiClient.labelled(target.declared().selector()) + "&limit=200";
        List<PodView> known = List.copyOf(cache.podsOf(ref));
        return rereadItself(ref)
                .thenCompose(read -> api.get(ObjectRef.Kind.POD.path(ref.namespace()) + itsPods))
                .thenApplyAsync(reply -> api.parse(reply, PodList.class))
                .thenAcceptAsync(list -> updatePods(known, list), cluster.scheduler());
    }

    private CompletionStage<Void> rereadItself(ObjectRef ref) {
        if (ref.kind().custom()) {
            customKinds.orElseThrow().readScale(ref);
            return CompletableFuture.completedFuture(null);
        }
        String query = ApiClient.labelled(targetLabels.isEmpty() ? "" : WakelineLabels.SELECTOR) + "&fieldSelector="
                + ApiClient.escape("metadata.name=" + ref.name());
        return cluster.api()
                .get(ref.kind().path(ref.namespace()) + query)
                .thenAcceptAsync(reply -> cluster.api()
                        .parse(reply, ScaleTarget.listType(ref.kind()))
                        .getItems()
                        .forEach(this::offer));
    }

    private void offer(HasMetadata scaleTarget) {
        if (scaleTarget instanceof StatefulSet set) {
            offerStatefulSet.accept(set);
        } else {
            offerDeployment.accept((Deployment) scaleTarget);
        }
    }

    /** A known pod is gone if a complete list lacks it, and nothing newer has been heard of it meanwhile. */
    private void updatePods(List<PodView> known, PodList list) {
        list.getItems().forEach(offerPod);
        if (Objects.toString(list.getMetadata().getContinue(), "").isEmpty()) {
            Set<String> present = list.getItems().stream()
                    .map(one -> one.getMetadata().getUid())
                    .collect(Collectors.toSet());
            known.stream()
                    .filter(one -> !present.contains(one.uid())
                            && cache.podsOf(one.owner()).contains(one))
                    .map(gone -> gone.ref().toString())
                    .forEach(key -> customKinds.ifPresentOrElse(
                            kinds -> kinds.pods().put(key, Optional.empty()),
                            () -> cache.putPod(key, Optional.empty())));
        }
    }
}
