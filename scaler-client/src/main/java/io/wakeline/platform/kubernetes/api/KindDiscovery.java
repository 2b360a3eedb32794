package io.wakeline.platform.kubernetes.api;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Looks up a kind that may not be installed yet, and keeps looking until it is. Belongs to the scheduler. */
public final class KindDiscovery {
    private static final Duration WHILE_ABSENT = Duration.ofSeconds(10);
    private static final Duration AFTER_A_FAILURE = Duration.ofSeconds(1);

    private record Found(ObjectRef.Kind kind, boolean scalable) {}

    private final ClusterContext cluster;
    private final ResourceName name;
    private final boolean needsScale;
    private final Consumer<ObjectRef.Kind> onFound;
    private volatile Optional<String> problem = Optional.empty();
    private boolean answered;

    private KindDiscovery(
            ClusterContext cluster, ResourceName name, boolean needsScale, Consumer<ObjectRef.Kind> onFound) {
        this.cluster = cluster;
        this.name = name;
        this.needsScale = needsScale;
        this.onFound = onFound;
    }

    /** Calls back once. The watches' first sync waits for the server's first answer. */
    public static KindDiscovery start(
            ClusterContext cluster, ResourceName name, boolean needsScale, Consumer<ObjectRef.Kind> onFound) {
        KindDiscovery discovery = new KindDiscovery(cluster, name, needsScale, onFound);
        cluster.watches().awaitAtStart(() -> discovery.answered);
        cluster.scheduler().execute(discovery::attempt);
        return discovery;
    }

    /** Why it has not called back. Any thread may ask. */
    public Optional<String> problem() {
        return problem;
    }

    private void attempt() {
        cluster.scheduler().whenDone(versions().thenCompose(this::findIn), (found, failure) -> {
            answered |= found != null;
            if (found == null) {
                problem = Optional.of("cannot look up " + name + ": " + ApiClient.explain(failure));
            } else if (found.isEmpty()) {
                problem = Optional.of("the cluster has no namespaced kind " + name);
            } else if (needsScale && !found.get().scalable()) {
                problem = Optional.of(name + " has no /scale subresource");
            } else {
                problem = Optional.empty();
                onFound.accept(found.get().kind());
                return;
            }
            cluster.scheduler().after(found == null ? AFTER_A_FAILURE : WHILE_ABSENT, this::attempt);
        });
    }

    /** The server lists the preferred one first. */
    private CompletionStage<List<String>> versions() {
        return name.group().isEmpty()
                ? CompletableFuture.completedFuture(List.of("v1"))
                : cluster.api()
                        .get("/apis/" + name.group())
                        .thenApply(reply -> listed(reply, "versions")
                                .map(one -> one.getString("groupVersion"))
                                .toList());
    }

    private CompletionStage<Optional<Found>> findIn(List<String> versions) {
        if (versions.isEmpty()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        String version = versions.get(0);
        return cluster.api()
                .get((version.contains("/") ? "/apis/" : "/api/") + version)
                .thenCompose(reply -> {
                    List<JsonObject> all = listed(reply, "resources").toList();
                    boolean scalable =
                            all.stream().anyMatch(one -> one.getString("name").equals(name.resource() + "/scale"));
                    Optional<Found> found = all.stream()
                            .filter(one -> one.getString("name").equals(name.resource())
                                    && one.getBoolean("namespaced", false))
                            .map(one -> new Found(
                                    new ObjectRef.Kind(one.getString("kind"), version, name.resource()), scalable))
                            .findFirst();
                    return found.isPresent()
                            ? CompletableFuture.completedFuture(found)
                            : findIn(versions.subList(1, versions.size()));
                });
    }

    private static Stream<JsonObject> listed(ApiClient.Reply reply, String field) {
        return reply.code() == 404
                ? Stream.empty()
                : reply.json().getJsonArray(field, new JsonArray()).stream().map(JsonObject.class::cast);
    }
}
