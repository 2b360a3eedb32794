package io.wakeline.tools.check;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.settings.value.ErrorMessages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads from an API server, one call at a time. It has no way to write. */
final class ClusterReader {
    /** Small enough for a page of pods to arrive within the client's time limit. */
    private static final int PAGE = 200;

    /** The server answered 403. */
    static final class Refused extends IOException {
        Refused(String message) {
            super(message);
        }
    }

    /** A kind that the cluster has, and whether that has a /scale. */
    record Served(ObjectRef.Kind kind, boolean scalable) {}

    private final Function<String, CompletionStage<ApiClient.Reply>> get;
    private final Map<String, Optional<JsonObject>> discovery = new HashMap<>();

    ClusterReader(Function<String, CompletionStage<ApiClient.Reply>> get) {
        this.get = get;
    }

    /** Empty if it is not there. {@code action} completes "cannot ...". */
    Optional<JsonObject> read(String path, String action) throws IOException {
        try {
            ApiClient.Reply reply = get.apply(path).toCompletableFuture().join();
            if (reply.ok() || reply.code() == 404) {
                return reply.ok() ? Optional.of(reply.json()) : Optional.empty();
            }
            String message = "cannot " + action + ": " + ErrorMessages.shorten(reply.errorMessage(), 500);
            throw reply.code() == 403 ? new Refused(message) : new IOException(message);
        } catch (CompletionException e) {
            throw new IOException("cannot reach the cluster to " + action + ": " + ApiClient.explain(e), e);
        } catch (DecodeException e) {
            throw new IOException("cannot " + action + ": the answer is not JSON, so this may be no API server", e);
        }
    }

    /** Those of a namespace, or of all if that is empty. Only what is {@code wanted} of each page stays in memory. */
    List<Manifest> list(ObjectRef.Kind kind, String namespace, Predicate<Manifest> wanted) throws IOException {
        String action = "list " + ResourceName.of(kind) + (namespace.isEmpty() ? "" : " in " + namespace);
        List<Manifest> all = new ArrayList<>();
        String next = "";
        do {
            String query = "?limit=" + PAGE + (next.isEmpty() ? "" : "&continue=" + ApiClient.escape(next));
            JsonObject page = read(kind.path(namespace) + query, action)
                    .orElseThrow(() -> new IOException("cannot " + action + ": the cluster has no such kind"));
            objects(page, "items")
                    .map(item -> Manifest.onCluster(kind, item))
                    .filter(wanted)
                    .forEach(all::add);
            next = page.getJsonObject("metadata", new JsonObject()).getString("continue", "");
        } while (!next.isEmpty());
        return all;
    }

    /** A list cannot tell this: without the right to it, a kind that is absent is refused as well. */
    Optional<Served> find(ResourceName name) throws IOException {
        List<String> versions = name.group().isEmpty()
                ? List.of("v1")
                : discover("/apis/" + name.group(), "versions").stream()
                        .map(one -> one.getString("groupVersion"))
                        .toList();
        for (String version : versions) {
            List<JsonObject> resources = discover((version.contains("/") ? "/apis/" : "/api/") + version, "resources");
            boolean scalable =
                    resources.stream().anyMatch(one -> one.getString("name").equals(name.resource() + "/scale"));
            for (JsonObject one : resources) {
                if (one.getString("name").equals(name.resource()) && one.getBoolean("namespaced", false)) {
                    return Optional.of(
                            new Served(new ObjectRef.Kind(one.getString("kind"), version, name.resource()), scalable));
                }
            }
        }
        return Optional.empty();
    }

    private List<JsonObject> discover(String path, String field) throws IOException {
        Optional<JsonObject> answer = discovery.containsKey(path) ? discovery.get(path) : read(path, "read " + path);
        discovery.put(path, answer);
        return answer.stream().flatMap(one -> objects(one, field)).toList();
    }

    private static Stream<JsonObject> objects(JsonObject parent, String field) {
        return Stream.ofNullable(parent.getJsonArray(field))
                .flatMap(JsonArray::stream)
                .map(JsonObject.class::cast);
    }
}
