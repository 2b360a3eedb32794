package io.wakeline.platform.kubernetes.catalog;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.autoscaling.v1.HorizontalPodAutoscaler;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Fills the {@link ObjectCache} from the API server. Objects become views as they arrive, off the scheduler. */
public final class ObjectWatches {
    private final ClusterContext cluster;
    private final ObjectCache cache;
    private final Consumer<Deployment> offerDeployment;
    private final Consumer<StatefulSet> offerStatefulSet;
    private final Consumer<Pod> offerPod;

    public ObjectWatches(ClusterContext cluster, ObjectCache cache) {
        this.cluster = cluster;
        this.cache = cache;
        offerDeployment = watchTargets(Deployment::new, ObjectRef.Kind.DEPLOYMENT);
        offerStatefulSet = watchTargets(StatefulSet::new, ObjectRef.Kind.STATEFUL_SET);
        offerPod = watch(Pod::new, Map.of(), PodView::of, cache::putPod);
        watch(Service::new, Map.of(), one -> Optional.of(ServiceView.of(one)), cache::putService);
        watch(HorizontalPodAutoscaler::new, Map.of(), ObjectWatches::target, cache::putHpa);
    }

    private <T extends HasMetadata> Consumer<T> watchTargets(Supplier<T> blank, ObjectRef.Kind kind) {
        BiConsumer<String, Optional<ScaleTarget>> keep = (key, view) -> cache.putTarget(ObjectRef.of(kind, key), view);
        return watch(blank, WakelineLabels.ENROLLED, one -> Optional.of(ScaleTarget.of(one)), keep);
    }

    private <T extends HasMetadata, V> Consumer<T> watch(
            Supplier<T> blank,
            Map<String, String> labels,
            Function<T, Optional<V>> toView,
            BiConsumer<String, Optional<V>> keep) {
        return cluster.watches().add(blank, cluster.namespaces(), labels, (key, object) -> {
            Optional<V> view = object.flatMap(toView);
            cluster.scheduler().execute(() -> keep.accept(key, view));
        });
    }

    private static Optional<ObjectRef> target(HorizontalPodAutoscaler hpa) {
        var target = hpa.getSpec().getScaleTargetRef();
        return ObjectRef.Kind.named(target.getKind())
                .map(kind -> new ObjectRef(kind, hpa.getMetadata().getNamespace(), target.getName()));
    }

    private void offer(HasMetadata scaleTarget) {
        if (scaleTarget instanceof StatefulSet set) {
            offerStatefulSet.accept(set);
        } else {
            offerDeployment.accept((Deployment) scaleTarget);
        }
    }

    /** Reads a scale target and its pods directly, in case a watch is stalled. */
    CompletionStage<Void> reread(ScaleTarget target) {
        ApiClient api = cluster.api();
        ObjectRef ref = target.ref();
        String itself = ApiClient.labelled(WakelineLabels.SELECTOR) + "&fieldSelector="
                + ApiClient.escape("metadata.name=" + ref.name());
        String itsPods = ApiClient.labelled(target.declared().selector()) + "&limit=200";
        var listType = ScaleTarget.listType(ref.kind());
        List<PodView> known = List.copyOf(cache.podsOf(ref));
        return api.get(ref.kind().path(ref.namespace()) + itself)
                .thenAcceptAsync(reply -> api.parse(reply, listType).getItems().forEach(this::offer))
                .thenCompose(read -> api.get(ObjectRef.Kind.POD.path(ref.namespace()) + itsPods))
                .thenApplyAsync(reply -> api.parse(reply, PodList.class))
                .thenAcceptAsync(list -> updatePods(known, list), cluster.scheduler());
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
                    .forEach(gone -> cache.putPod(gone.ref().toString(), Optional.empty()));
        }
    }
}
