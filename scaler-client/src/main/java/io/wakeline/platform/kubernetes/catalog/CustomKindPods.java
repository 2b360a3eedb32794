package io.wakeline.platform.kubernetes.catalog;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.wakeline.platform.kubernetes.view.LabelQuery;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives each pod to the object of a listed kind whose selector matches it, or else to its own owner. Belongs to the scheduler. */
final class CustomKindPods {
    /** A pod with its labels. Without a known owner it stands as its own. */
    record LabelledPod(PodView view, Map<String, String> labels) {
        static Optional<LabelledPod> of(Pod pod) {
            ObjectMeta metadata = pod.getMetadata();
            return PodView.of(pod)
                    .or(() -> PodView.of(
                            pod, new ObjectRef(ObjectRef.Kind.POD, metadata.getNamespace(), metadata.getName())))
                    .map(view -> new LabelledPod(view, Map.copyOf(metadata.getLabels())));
        }

        private boolean matches(@Nullable Selector selector) {
            return selector != null && selector.query().matches(labels);
        }
    }

    private record Selector(String text, LabelQuery query) {}

    private final ObjectCache cache;
    private final Map<String, Map<String, LabelledPod>> pods = new HashMap<>();
    private final Map<String, Map<ObjectRef, Selector>> selectors = new HashMap<>();

    CustomKindPods(ObjectCache cache) {
        this.cache = cache;
    }

    void put(String key, Optional<LabelledPod> pod) {
        ObjectCache.put(pods, ObjectRef.of(ObjectRef.Kind.POD, key).namespace(), key, pod);
        cache.putPod(key, pod.flatMap(this::withOwner));
    }

    /** {@code selector} is empty for an object that is gone, or whose pods are not its own to scale. */
    void select(ObjectRef target, String selector) {
        Selector before = selectors.getOrDefault(target.namespace(), Map.of()).get(target);
        if (!selector.equals(before == null ? "" : before.text())) {
            Optional<Selector> next = LabelQuery.parse(selector)
                    .filter(any -> !selector.isEmpty())
                    .map(query -> new Selector(selector, query));
            ObjectCache.put(selectors, target.namespace(), target, next);
            pods.getOrDefault(target.namespace(), Map.of()).forEach((key, pod) -> {
                if (pod.matches(before) || pod.matches(next.orElse(null))) {
                    cache.putPod(key, withOwner(pod));
                }
            });
        }
    }

    /** A pod may be seen before its workload, since each kind has a watch of its own. */
    void ownerChanged(ObjectRef owner) {
        if (selectors.containsKey(owner.namespace())) {
            pods.getOrDefault(owner.namespace(), Map.of()).forEach((key, pod) -> {
                if (pod.view().owner().equals(owner)) {
                    cache.putPod(key, withOwner(pod));
                }
            });
        }
    }

    private Optional<PodView> withOwner(LabelledPod pod) {
        ObjectRef owner = pod.view().owner();
        // A workload that answers to nobody keeps its pods, whatever else selects them.
        boolean settled = owner.kind().equals(ObjectRef.Kind.JOB)
                || cache.target(owner)
                        .filter(one -> one.labelled() || one.declared().owner().isEmpty())
                        .isPresent();
        return selectors.getOrDefault(owner.namespace(), Map.of()).entrySet().stream()
                .filter(one -> !settled && pod.matches(one.getValue()))
                .map(one -> pod.view().ownedBy(one.getKey()))
                .findFirst()
                .or(() -> Optional.of(pod.view()).filter(view -> !owner.kind().equals(ObjectRef.Kind.POD)));
    }
}
