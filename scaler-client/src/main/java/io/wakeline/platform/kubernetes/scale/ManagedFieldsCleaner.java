package io.wakeline.platform.kubernetes.scale;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.RateLimitedWriter.Lane;
import io.wakeline.platform.kubernetes.view.FieldManagers;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes Wakeline out of the {@code managedFields} of an object that is applied server-side. A write makes it the owner of the
 * replicas or the selector, and the next {@code helm upgrade} that sets them would fail with a conflict. No write can
 * avoid that, so this takes a further patch of the object.
 */
public final class ManagedFieldsCleaner {
    private static final Logger LOG = LoggerFactory.getLogger(ManagedFieldsCleaner.class);
    private static final int AT_ONCE = 20;
    private static final Duration AFTER_A_FAILURE = Duration.ofMinutes(1);

    /** How an attempt ended. */
    enum Result {
        DONE,
        FAILED,
        DENIED
    }

    private final ClusterContext cluster;

    // These three belong to the scheduler.
    private final Set<ObjectRef> busy = new HashSet<>();
    private final Set<ObjectRef> denied = new HashSet<>();
    private int inFlight;

    public ManagedFieldsCleaner(ClusterContext cluster) {
        this.cluster = cluster;
    }

    /**
     * Cleans, in the background, each object that needs it; the leader calls this twice a second. After a denial
     * it leaves the object alone until someone else has taken the replicas over.
     */
    public void cleanAll(Set<ObjectRef> blocking) {
        denied.retainAll(blocking);
        for (ObjectRef ref : blocking) {
            if (inFlight < AT_ONCE && !denied.contains(ref) && busy.add(ref)) {
                inFlight++;
                clean(ref).thenAcceptAsync(result -> ended(ref, result), cluster.scheduler());
            }
        }
    }

    private void ended(ObjectRef ref, Result result) {
        inFlight--;
        if (result == Result.DENIED) {
            denied.add(ref);
        }
        cluster.scheduler().after(result == Result.FAILED ? AFTER_A_FAILURE : Duration.ZERO, () -> busy.remove(ref));
    }

    /** Always completes normally. Any thread may call. */
    CompletionStage<Result> clean(ObjectRef ref) {
        return attempt(ref, 5).handle((reply, failure) -> {
            if (reply != null && (reply.ok() || reply.code() == 404)) {
                return Result.DONE;
            }
            LOG.warn(
                    "{}: a server-side apply may need --force-conflicts: {}",
                    ref,
                    reply == null ? ApiClient.explain(failure) : reply.errorMessage());
            return reply != null && reply.denied() ? Result.DENIED : Result.FAILED;
        });
    }

    private CompletionStage<ApiClient.Reply> attempt(ObjectRef ref, int tries) {
        ApiClient api = cluster.api();
        // A test fails if the controller's writes have reordered the entries, as they do while pods start.
        return api.get(ref.path())
                .thenCompose(read -> removal(api, read)
                        .map(patch -> cluster.writes()
                                .send(Lane.BACKGROUND, () -> api.patch(ref.path(), "json-patch+json", patch))
                                .thenCompose(reply -> reply.code() == 422 && !reply.denied() && tries > 1
                                        ? attempt(ref, tries - 1)
                                        : CompletableFuture.completedFuture(reply)))
                        .orElseGet(() -> CompletableFuture.completedFuture(read)));
    }

    /** The JSON patch for the object in this reply, if it needs one. */
    static Optional<String> removal(ApiClient api, ApiClient.Reply object) {
        List<Integer> ours = object.ok()
                ? FieldManagers.blockingApply(
                        api.parse(object, GenericKubernetesResource.class).getMetadata())
                : List.of();
        return ours.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        removal(ours, object.json().getJsonObject("metadata").getJsonArray("managedFields")));
    }

    /** From the last, so that the other indexes stay valid. */
    private static String removal(List<Integer> indexes, JsonArray entries) {
        JsonArray patch = new JsonArray();
        for (int i = indexes.size() - 1; i >= 0; i--) {
            String path = "/metadata/managedFields/" + indexes.get(i);
            String manager = entries.getJsonObject(indexes.get(i)).getString("manager");
            patch.add(JsonObject.of("op", "test", "path", path + "/manager", "value", manager))
                    .add(JsonObject.of("op", "remove", "path", path));
        }
        return patch.encode();
    }
}
