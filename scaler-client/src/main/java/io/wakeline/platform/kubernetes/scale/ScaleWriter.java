package io.wakeline.platform.kubernetes.scale;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.Platform;
import io.wakeline.platform.WriteRefusedException;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.RateLimitedWriter.Lane;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;

/** The conditional writes to {@code /scale}, which are the only way in which Wakeline edits what a Deployment runs. */
public final class ScaleWriter {
    /** For the ReplicaSet controller, whose watch on Pods may lag behind the one on ReplicaSets, to see a new cost. */
    private static final Duration COST_DELAY = Duration.ofMillis(100);

    private final ClusterContext cluster;
    private final AtomicInteger lowestCost = new AtomicInteger();

    public ScaleWriter(ClusterContext cluster) {
        this.cluster = cluster;
    }

    /** A Scale leaves out replicas of zero, so an empty spec is the test for it; a failed test gives 422. */
    public CompletionStage<Platform.Write> raiseFromZero(ObjectRef target, int replicas) {
        String patch = """
                [{"op":"test","path":"/spec","value":{}},{"op":"add","path":"/spec/replicas","value":%d}]""".formatted(replicas);
        return cluster.writes()
                .send(Lane.WAKE, () -> cluster.api().patch(target.path() + "/scale", "json-patch+json", patch))
                .thenApply(reply -> result(reply, 422));
    }

    /** Succeeds only if the object is still at the version of {@code target}. */
    public CompletionStage<Platform.Write> resize(
            ScaleTarget target, int replicas, List<PodView> victims, Collection<PodView> all) {
        boolean choosing = replicas > 0 && target.ref().kind().equals(ObjectRef.Kind.DEPLOYMENT) && !victims.isEmpty();
        Lane lane = replicas > target.replicas() ? Lane.WAKE : Lane.RESIZE;
        return (choosing ? markForDeletion(victims, all) : CompletableFuture.<Void>completedFuture(null))
                .thenCompose(marked -> cluster.writes().send(lane, () -> setReplicas(target, replicas)))
                .thenApply(reply -> result(reply, 409));
    }

    private CompletionStage<ApiClient.Reply> setReplicas(ScaleTarget target, int replicas) {
        String path = target.ref().path() + "/scale";
        JsonObject metadata = JsonObject.of("resourceVersion", Long.toString(target.version()));
        JsonObject scale = JsonObject.of("metadata", metadata, "spec", JsonObject.of("replicas", replicas));
        if (replicas != target.replicas()) {
            return cluster.api().merge(path, scale);
        }
        // The same size changes nothing, not even the version. Applying it as a new field manager does.
        metadata.put("name", target.ref().name());
        scale.put("apiVersion", "autoscaling/v1").put("kind", "Scale");
        String query = "?force=true&fieldManager=" + ApiClient.MANAGER + "-fence-" + target.version();
        return cluster.api().patch(path + query, "apply-patch+yaml", scale.encode());
    }

    /** Each cost is below all before it, because a mark from a scale-in that was called off stays on its pod. */
    private CompletionStage<Void> markForDeletion(List<PodView> victims, Collection<PodView> all) {

        int lowestSeen = all.stream().mapToInt(PodView::deletionCost).min().orElse(0);
        String cost = Integer.toString(lowestCost.updateAndGet(last -> Math.min(last, lowestSeen) - 1));
        return CompletableFuture.allOf(victims.stream()
                        .map(pod -> annotate(Lane.RESIZE, pod.ref(), WakelineLabels.DELETION_COST, cost)
                                .thenApply(reply -> result(reply, 404))
                                .toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .thenRunAsync(() -> {}, task -> cluster.scheduler().after(COST_DELAY, task));
    }

    /** Any change to a pod makes the kubelet probe it at once. */
    public void hurryKubelet(ObjectRef pod) {
        annotate(Lane.BACKGROUND, pod, WakelineLabels.PROBE_NOW, Instant.now().toString());
    }

    private CompletionStage<ApiClient.Reply> annotate(Lane lane, ObjectRef pod, String key, String value) {
        JsonObject patch = JsonObject.of("metadata", JsonObject.of("annotations", JsonObject.of(key, value)));
        return cluster.writes().send(lane, () -> cluster.api().merge(pod.path(), patch));
    }

    private static Platform.Write result(ApiClient.Reply reply, int conflict) {
        if (!reply.denied() && (reply.code() == conflict || reply.code() == 404)) {
            return Platform.Write.CONFLICT;
        }
        if (reply.denied() || reply.code() == 400 || reply.code() == 422) {
            throw new WriteRefusedException(reply.errorMessage());
        }
        reply.orFail();
        return Platform.Write.DONE;
    }
}
