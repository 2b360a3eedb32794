package io.wakeline.platform.kubernetes.api;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * An API server without controllers, defaults or validation. Like the real one it refuses a stale resourceVersion with
 * 409, keeps the version when a write changes nothing, and leaves replicas of zero out of a Scale. Tests name objects
 * as {@code Kind/namespace/name} or {@code Namespace/name}, and write them in YAML's flow style without the outer
 * braces. Thread-safe.
 */
public final class FakeApiServer {
    private static final List<String> KINDS = List.of(
            "Deployment",
            "StatefulSet",
            "DaemonSet",
            "CronJob",
            "Pod",
            "Service",
            "Event",
            "ConfigMap",
            "Lease",
            "EndpointSlice",
            "HorizontalPodAutoscaler",
            "Namespace",
            "Ingress",
            "HTTPRoute",
            "Widget");
    private static final Pattern PATH = Pattern.compile(
            "/(?:api/|apis/)(?<api>v1|[^/]+/v[^/]+)(?:/namespaces/(?<namespace>[^/]+))?/(?<plural>[a-z]+)(?:/(?<name>[^/]+))?(?<scale>/scale)?");
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private record Answer(int code, JsonObject body) {
        static Answer error(int code, String message) {
            return new Answer(
                    code, JsonObject.of("apiVersion", "v1", "kind", "Status", "code", code, "message", message));
        }
    }

    private record Change(
            long version,
            @Nullable JsonObject before,
            @Nullable JsonObject after) {}

    private record Watch(ServerWebSocket socket, String apiVersion, Predicate<JsonObject> selects) {
        void send(Change change) {
            boolean was = change.before() != null && selects.test(change.before());
            boolean is = change.after() != null && selects.test(change.after());
            if (was || is) {
                JsonObject object = Objects.requireNonNull(is ? change.after() : change.before())
                        .copy()
                        .put("apiVersion", apiVersion);
                metadata(object).put("resourceVersion", Long.toString(change.version()));
                String type = !is ? "DELETED" : was ? "MODIFIED" : "ADDED";
                socket.writeTextMessage(
                        JsonObject.of("type", type, "object", object).encode());
            }
        }
    }

    private final Map<String, JsonObject> objects = new TreeMap<>();
    private final List<Change> history = new ArrayList<>();
    private final List<Watch> watches = new ArrayList<>();
    private final Map<String, Answer> refusals = new HashMap<>();
    private final List<String> requests = new ArrayList<>();
    private final Map<String, JsonObject> resourcesByApiVersion = new LinkedHashMap<>();
    private long version = 100;

    /** Creates the object, or merges this into it. */
    public synchronized void apply(String key, String yaml) {
        store(key, JsonPatches.merge(objects.getOrDefault(key, new JsonObject()), parse(yaml)));
    }

    /** Lists these resources in discovery. The version that a group got first is its preferred one. */
    public synchronized void install(String apiVersion, String resources) {
        resourcesByApiVersion.put(apiVersion, parse("resources: [" + resources + "]"));
    }

    private static JsonObject parse(String yaml) {
        Map<String, Object> fields = YAML.unmarshal("---\n{" + yaml + "}", new TypeReference<>() {});
        return new JsonObject(fields);
    }

    public synchronized void delete(String key) {
        publish(new Change(++version, Objects.requireNonNull(objects.remove(key), key), null));
    }

    public synchronized JsonObject get(String key) {
        return Objects.requireNonNull(objects.get(key), key).copy();
    }

    public synchronized List<String> keys(String prefix) {
        return objects.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
    }

    /** A field by its path, such as {@code /spec/replicas}. Null if it or the object is missing. */
    public synchronized @Nullable Object field(String key, String path) {
        return objects.containsKey(key) ? JsonPointer.from(path).queryJson(get(key)) : null;
    }

    /** It grows with each change of any object. */
    public synchronized long latestVersion() {
        return version;
    }

    public long version(String key) {
        return Long.parseLong(metadata(get(key)).getString("resourceVersion"));
    }

    /** Answers so to each request in whose {@code METHOD path} the pattern is found, until {@link #refuseNothing}. */
    public synchronized void refuse(String pattern, int code, String message) {
        refusals.put(pattern, Answer.error(code, message));
    }

    public synchronized void refuseNothing() {
        refusals.clear();
    }

    /** How many requests there have been in whose {@code METHOD path} the pattern is found. */
    public long requests(String pattern) {
        return requestLines(pattern).size();
    }

    /** Each {@code METHOD path} in which the pattern is found, oldest first. */
    public synchronized List<String> requestLines(String pattern) {
        return requests.stream().filter(Pattern.compile(pattern).asPredicate()).toList();
    }

    /** Counts refused writes too, and those that changed nothing. */
    public long writes() {
        return requests("^(?!GET)");
    }

    /** The watches that are open stay so, and hear nothing more. */
    public synchronized void stallWatches() {
        watches.clear();
    }

    synchronized void handle(HttpServerRequest request) {
        String line = request.method() + " " + request.path();
        requests.add(line);
        Matcher path = PATH.matcher(request.path());
        Optional<String> kind = KINDS.stream()
                .filter(one -> path.matches() && path.group("plural").matches(one.toLowerCase(Locale.ROOT) + "e?s"))
                .findFirst();
        Optional<Answer> refusal = refusals.entrySet().stream()
                .filter(one -> Pattern.compile(one.getKey()).matcher(line).find())
                .map(Map.Entry::getValue)
                .findFirst();
        if (refusal.isPresent() || kind.isEmpty()) {
            send(request, refusal.orElseGet(() -> discover(request.path())));
            return;
        }
        String prefix = kind.get() + "/" + (path.group("namespace") == null ? "" : path.group("namespace") + "/");
        if (request.params().contains("watch")) {
            long since = Long.parseLong(request.getParam("resourceVersion"));
            Predicate<JsonObject> selects = selector(prefix, request);
            request.toWebSocket().onSuccess(socket -> open(new Watch(socket, path.group("api"), selects), since));
        } else {
            request.body()
                    .map(body -> answer(request, path, prefix, body.toString()))
                    .otherwise(failure -> Answer.error(500, failure.toString()))
                    .onSuccess(answer -> send(request, answer));
        }
    }

    private Answer discover(String path) {
        String name = path.replaceFirst("^/apis?/", "");
        if (resourcesByApiVersion.containsKey(name)) {
            return new Answer(200, resourcesByApiVersion.get(name));
        }
        List<JsonObject> versions = resourcesByApiVersion.keySet().stream()
                .filter(apiVersion -> apiVersion.startsWith(name + "/"))
                .map(apiVersion -> JsonObject.of("groupVersion", apiVersion))
                .toList();
        return versions.isEmpty()
                ? Answer.error(404, "no such resource")
                : new Answer(200, JsonObject.of("versions", versions));
    }

    private static void send(HttpServerRequest request, Answer answer) {
        request.response().setStatusCode(answer.code()).end(answer.body().encode());
    }

    private synchronized void open(Watch watch, long since) {
        history.stream().filter(change -> change.version() > since).forEach(watch::send);
        watches.add(watch);
        watch.socket().closeHandler(closed -> forget(watch));
    }

    private synchronized void forget(Watch watch) {
        watches.remove(watch);
    }

    private synchronized Answer answer(HttpServerRequest request, Matcher path, String prefix, String body) {
        String method = request.method().name();
        if (method.equals("POST")) {
            JsonObject object = new JsonObject(body);
            String key = prefix + metadata(object).getString("name");
            return objects.containsKey(key) ? Answer.error(409, "already exists") : new Answer(201, store(key, object));
        }
        if (path.group("name") == null) {
            return list(selector(prefix, request), request);
        }
        String key = prefix + path.group("name");
        if (!objects.containsKey(key)) {
            return Answer.error(404, "not found");
        }
        JsonObject old = path.group("scale") == null ? get(key) : scaleOf(get(key));
        if (method.equals("DELETE")) {
            delete(key);
        }
        if (method.equals("GET") || method.equals("DELETE")) {
            return new Answer(200, old);
        }
        Optional<JsonObject> next = method.equals("PUT")
                ? Optional.of(new JsonObject(body))
                : request.getHeader("content-type").startsWith("application/json-patch")
                        ? JsonPatches.apply(old, new JsonArray(body))
                        : Optional.of(JsonPatches.merge(old, new JsonObject(body)));
        if (next.isEmpty()) {
            return Answer.error(422, "the server rejected our request due to an error in our request");
        }
        String condition = metadata(next.get()).getString("resourceVersion");
        if (condition != null && Long.parseLong(condition) != version(key)) {
            return Answer.error(409, "the object has been modified");
        }
        return new Answer(
                200, path.group("scale") == null ? update(key, next.get(), request) : scale(key, next.get(), request));
    }

    /** Whoever changes a selector becomes a manager of it. */
    private JsonObject update(String key, JsonObject next, HttpServerRequest request) {
        String selector = "/spec/selector";
        if (!Objects.equals(field(key, selector), JsonPointer.from(selector).queryJson(next))) {
            JsonObject entry = parse("operation: Update, fieldsV1: {'f:spec': {'f:selector': {}}}")
                    .put("manager", request.getHeader("user-agent"));
            metadata(next)
                    .put(
                            "managedFields",
                            metadata(next)
                                    .getJsonArray("managedFields", new JsonArray())
                                    .add(entry));
        }
        return store(key, next);
    }

    private static JsonObject scaleOf(JsonObject object) {
        int replicas = object.getJsonObject("spec").getInteger("replicas");
        return JsonObject.of(
                "metadata",
                metadata(object),
                "spec",
                replicas == 0 ? JsonObject.of() : JsonObject.of("replicas", replicas),
                "status",
                object.getJsonObject("status", JsonObject.of()));
    }

    /** A change takes the field from all its managers, and a zero leaves it with none. An apply joins them. */
    private JsonObject scale(String key, JsonObject scale, HttpServerRequest request) {
        JsonObject object = get(key);
        int replicas = scale.getJsonObject("spec").getInteger("replicas", 0);
        boolean changed = replicas != object.getJsonObject("spec").getInteger("replicas");
        boolean applied = request.getHeader("content-type").startsWith("application/apply-patch");
        List<Object> managers = new ArrayList<>(metadata(object).getJsonArray("managedFields", JsonArray.of()).stream()
                .toList());
        if (changed) {
            managers.removeIf(one -> "scale".equals(((JsonObject) one).getString("subresource")));
            managers.forEach(one -> ((JsonObject) one).remove("fieldsV1"));
        }
        if (applied || (changed && replicas > 0)) {
            managers.add(JsonObject.of("manager", request.getParam("fieldManager", request.getHeader("user-agent")))
                    .put("operation", applied ? "Apply" : "Update")
                    .put("subresource", "scale")
                    .put("fieldsV1", JsonObject.of("f:spec", JsonObject.of("f:replicas", JsonObject.of()))));
        }
        if (applied || changed) {
            object.getJsonObject("spec").put("replicas", replicas);
            metadata(object).put("managedFields", new JsonArray(managers));
        }
        return scaleOf(store(key, object));
    }

    private Answer list(Predicate<JsonObject> selects, HttpServerRequest request) {
        int limit = Integer.parseInt(request.getParam("limit", "1000000"));
        String after = request.getParam("continue", "");
        List<JsonObject> rest = objects.values().stream()
                .filter(selects)
                .filter(object -> key(object).compareTo(after) > 0)
                .toList();
        List<JsonObject> page = rest.stream().limit(limit).toList();
        JsonObject metadata = JsonObject.of("resourceVersion", Long.toString(version));
        if (rest.size() > limit) {
            metadata.put("continue", key(page.get(limit - 1)));
        }
        boolean onlyMetadata = String.valueOf(request.getHeader("accept")).contains("PartialObjectMetadataList");
        return new Answer(
                200,
                JsonObject.of(
                        "metadata", metadata, "items", onlyMetadata && page.isEmpty() ? null : new JsonArray(page)));
    }

    /** Knows only {@code =} and {@code !=}. */
    private static Predicate<JsonObject> selector(String prefix, HttpServerRequest request) {
        String labels = request.getParam("labelSelector", "");
        String fields = request.getParam("fieldSelector", "");
        return object -> key(object).startsWith(prefix)
                && matches(
                        labels,
                        name -> metadata(object)
                                .getJsonObject("labels", JsonObject.of())
                                .getValue(name))
                && matches(
                        fields,
                        name -> JsonPointer.from("/" + name.replace('.', '/')).queryJson(object));
    }

    private static boolean matches(String selector, Function<String, @Nullable Object> valueOf) {
        return selector.isEmpty()
                || Stream.of(selector.split(",", -1)).allMatch(term -> {
                    String[] sides = term.split("!?=", 2);
                    return sides[1].equals(valueOf.apply(sides[0])) != term.contains("!=");
                });
    }

    private JsonObject store(String key, JsonObject given) {
        String[] parts = key.split("/", 3);
        JsonObject old = objects.get(key);
        JsonObject kept = old != null
                ? metadata(old)
                : JsonObject.of(
                        "uid",
                        "uid-" + version,
                        "creationTimestamp",
                        Instant.ofEpochSecond(version).toString());
        JsonObject own =
                JsonObject.of("namespace", parts.length == 3 ? parts[1] : null, "name", parts[parts.length - 1]);
        Stream.of("uid", "creationTimestamp", "resourceVersion").forEach(name -> own.put(name, kept.getString(name)));
        JsonObject object = new JsonObject(JsonPatches.merge(given, JsonObject.of("kind", parts[0], "metadata", own))
                .encode());
        if (!object.equals(old)) {
            metadata(object).put("resourceVersion", Long.toString(++version));
            objects.put(key, object);
            publish(new Change(version, old, object));
        }
        return object;
    }

    private void publish(Change change) {
        history.add(change);
        List.copyOf(watches).forEach(watch -> watch.send(change));
    }

    private static JsonObject metadata(JsonObject object) {
        return object.getJsonObject("metadata");
    }

    private static String key(JsonObject object) {
        String namespace = metadata(object).getString("namespace");
        return object.getString("kind") + "/" + (namespace == null ? "" : namespace + "/")
                + metadata(object).getString("name");
    }
}
