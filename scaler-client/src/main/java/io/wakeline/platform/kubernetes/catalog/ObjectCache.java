package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** What is known of the served namespaces. Keys are {@code namespace/name}. Belongs to the scheduler. */
public final class ObjectCache {
    /** Hears of changes. */
    interface Listener {
        /** {@code redeclared} is false if only its size or its status has changed. */
        void targetChanged(ObjectRef scaleTarget, boolean redeclared);

        void servicesChanged(String namespace);

        void podChanged(PodView pod, boolean gone);
    }

    private final Listener listener;
    private final Map<String, Map<ObjectRef, ScaleTarget>> targets = new HashMap<>();
    private final Map<String, PodView> pods = new HashMap<>();
    private final Map<ObjectRef, Map<String, PodView>> podsByTarget = new HashMap<>();
    private final Map<String, Map<String, ServiceView>> services = new HashMap<>();
    private final Map<String, ObjectRef> hpaTargets = new HashMap<>();
    private final Map<ObjectRef, Map<String, String>> hpasByTarget = new HashMap<>();

    ObjectCache(Listener listener) {
        this.listener = listener;
    }

    void putTarget(ObjectRef ref, Optional<ScaleTarget> scaleTarget) {
        boolean redeclared = !target(ref).map(ScaleTarget::declared).equals(scaleTarget.map(ScaleTarget::declared))
                || !target(ref).map(ScaleTarget::uid).equals(scaleTarget.map(ScaleTarget::uid));
        put(targets, ref.namespace(), ref, scaleTarget);
        listener.targetChanged(ref, redeclared);
    }

    Collection<ScaleTarget> targetsIn(String namespace) {
        return targets.getOrDefault(namespace, Map.of()).values();
    }

    void putPod(String key, Optional<PodView> pod) {
        PodView before = pod.isPresent() ? pods.put(key, pod.get()) : pods.remove(key);
        if (before != null
                && pod.filter(now ->
                                now.uid().equals(before.uid()) && now.owner().equals(before.owner()))
                        .isEmpty()) {
            put(podsByTarget, before.owner(), key, Optional.empty());
            listener.podChanged(before, true);
        }
        if (pod.isPresent() && !pod.get().equals(before)) {
            put(podsByTarget, pod.get().owner(), key, pod);
            listener.podChanged(pod.get(), false);
        }
    }

    void putService(String key, Optional<ServiceView> service) {
        String namespace = ObjectRef.of(ObjectRef.Kind.SERVICE, key).namespace();
        if (!Objects.equals(services.getOrDefault(namespace, Map.of()).get(key), service.orElse(null))) {
            put(services, namespace, key, service);
            listener.servicesChanged(namespace);
        }
    }

    void putHpa(String key, Optional<ObjectRef> target) {
        Optional<ObjectRef> before =
                Optional.ofNullable(target.isPresent() ? hpaTargets.put(key, target.get()) : hpaTargets.remove(key));
        if (!before.equals(target)) {
            String name = key.substring(key.indexOf('/') + 1);
            before.ifPresent(ref -> put(hpasByTarget, ref, key, Optional.empty()));
            target.ifPresent(ref -> put(hpasByTarget, ref, key, Optional.of(name)));
            Stream.concat(before.stream(), target.stream()).forEach(ref -> listener.targetChanged(ref, true));
        }
    }

    private static <G, K, V> void put(Map<G, Map<K, V>> groups, G group, K key, Optional<V> value) {
        Map<K, V> members = groups.computeIfAbsent(group, absent -> new LinkedHashMap<>());
        members.compute(key, (same, old) -> value.orElse(null));
        if (members.isEmpty()) {
            groups.remove(group);
        }
    }

    public Optional<ScaleTarget> target(ObjectRef ref) {
        return Optional.ofNullable(
                targets.getOrDefault(ref.namespace(), Map.of()).get(ref));
    }

    public Collection<PodView> podsOf(ObjectRef scaleTarget) {
        return podsByTarget.getOrDefault(scaleTarget, Map.of()).values();
    }

    Collection<ServiceView> servicesIn(String namespace) {
        return services.getOrDefault(namespace, Map.of()).values();
    }

    public Stream<ServiceView> labelledServices() {
        return services.values().stream()
                .flatMap(some -> some.values().stream())
                .filter(ServiceView::enrolled);
    }

    Optional<String> hpaOf(ObjectRef scaleTarget) {
        return hpasByTarget.getOrDefault(scaleTarget, Map.of()).values().stream()
                .min(String::compareTo);
    }
}
