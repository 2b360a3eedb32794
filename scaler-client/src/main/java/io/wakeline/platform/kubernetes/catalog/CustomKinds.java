package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.KindDiscovery;
import io.wakeline.platform.kubernetes.view.CustomTarget;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.problem.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the listed kinds. Where such an object keeps its replicas is known only to its Scale, which cannot be
 * watched, and so is read after each change. Belongs to the scheduler.
 */
final class CustomKinds {
    private static final int READS_AT_ONCE = 10;
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(5);

    private final ClusterContext cluster;
    private final ObjectCache cache;
    private final CustomKindPods pods;
    private final List<KindDiscovery> discoveries;

    /** As they were watched, and then with their Scales. */
    private final Map<ObjectRef, ScaleTarget> watched = new HashMap<>();

    private final Map<ObjectRef, ScaleTarget> scaled = new HashMap<>();
    private final Map<ObjectRef, Map<ObjectRef, ScaleTarget>> owned = new HashMap<>();
    private final Set<ObjectRef> unread = new LinkedHashSet<>();
    private final Set<ObjectRef> reading = new HashSet<>();
    private final Map<ObjectRef, String> failures = new HashMap<>();

    CustomKinds(ClusterContext cluster, List<ResourceName> kinds, ObjectCache cache) {
        this.cluster = cluster;
        this.cache = cache;
        this.pods = new CustomKindPods(cache);
        this.discoveries = kinds.stream()
                .distinct()
                .filter(name -> ObjectRef.Kind.SCALE_TARGETS.stream()
                        .map(ResourceName::of)
                        .noneMatch(name::equals))
                .map(name -> KindDiscovery.start(cluster, name, true, this::watch))
                .toList();
        cluster.watches().awaitAtStart(() -> unread.isEmpty() && reading.isEmpty());
    }

    CustomKindPods pods() {
        return pods;
    }

    List<Problem> problems() {
        String installation = cluster.installation().namespace() + "/"
                + cluster.installation().name();
        return Stream.concat(
                        discoveries.stream()
                                .flatMap(one -> one.problem().stream())
                                .map(why -> new Problem(installation, "--kinds: " + why)),
                        failures.entrySet().stream()
                                .map(one -> new Problem(
                                        one.getKey().toString(), "its /scale cannot be read: " + one.getValue())))
                .toList();
    }

    private void watch(ObjectRef.Kind kind) {
        cluster.watches().add(kind, cluster.namespaces(), (key, object) -> {
            Optional<ScaleTarget> view = object.map(one -> CustomTarget.of(kind, one));
            cluster.scheduler().execute(() -> changed(ObjectRef.of(kind, key), view));
        });
    }

    private void changed(ObjectRef ref, Optional<ScaleTarget> view) {
        watched.compute(ref, (same, old) -> view.orElse(null));
        if (view.isPresent()) {
            readScale(ref);
        } else {
            scaled.remove(ref);
            failures.remove(ref);
            publish(ref);
        }
    }

    /** Passes on a Deployment or a StatefulSet, which may tell what its owner runs. */
    void putBuiltIn(ObjectRef ref, Optional<ScaleTarget> target) {
        Optional<ObjectRef> before =
                cache.target(ref).flatMap(old -> old.declared().owner());
        Optional<ObjectRef> after = target.flatMap(now -> now.declared().owner());
        boolean appeared = cache.target(ref).isEmpty();
        cache.putTarget(ref, target);
        if (appeared || !before.equals(after)) {
            pods.ownerChanged(ref);
        }
        before.ifPresent(owner -> ObjectCache.put(owned, owner, ref, Optional.empty()));
        after.ifPresent(owner -> ObjectCache.put(owned, owner, ref, target));
        Stream.concat(before.stream(), after.stream())
                .distinct()
                .filter(scaled::containsKey)
                .forEach(this::publish);
    }

    void readScale(ObjectRef ref) {
        unread.add(ref);
        readMore();
    }

    private void readMore() {
        for (ObjectRef ref : unread.stream()
                .filter(one -> !reading.contains(one))
                .limit(READS_AT_ONCE - reading.size())
                .toList()) {
            unread.remove(ref);
            if (watched.containsKey(ref)) {
                reading.add(ref);
                ScaleTarget asked = watched.get(ref);
                cluster.scheduler()
                        .whenDone(
                                cluster.api()
                                        .get(asked.ref().path() + "/scale")
                                        .thenApply(reply -> CustomTarget.scaled(asked, reply.json())),
                                (target, failure) -> read(ref, target, failure));
            }
        }
    }

    private void read(ObjectRef ref, @Nullable ScaleTarget target, @Nullable Throwable failure) {
        reading.remove(ref);
        if (watched.containsKey(ref) && target != null) {
            failures.remove(ref);
            scaled.put(ref, target);
            publish(ref);
        } else if (watched.containsKey(ref)
                && failure != null
                && failures.put(ref, ApiClient.explain(failure)) == null) {
            retryLater(ref);
        }
        readMore();
    }

    private void retryLater(ObjectRef ref) {
        cluster.scheduler().after(AFTER_A_FAILURE, () -> {
            if (failures.containsKey(ref)) {
                readScale(ref);
                retryLater(ref);
            }
        });
    }

    private void publish(ObjectRef ref) {
        Optional<ScaleTarget> target = Optional.ofNullable(scaled.get(ref))
                .map(one -> CustomTarget.running(one, owned.getOrDefault(ref, Map.of()).values().stream()));
        // An owner reference's kind has no resource name, so the object's own reference is the one to keep.
        ObjectRef own = target.map(ScaleTarget::ref).orElse(ref);
        cache.putTarget(own, target);
        pods.select(
                own,
                target.filter(one -> one.labelled() || one.declared().owner().isEmpty())
                        .map(one -> one.declared().selector())
                        .orElse(""));
    }
}
