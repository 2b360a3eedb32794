package io.wakeline.scaler.rollout;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.AppId;
import io.wakeline.state.DocumentCodec;
import io.wakeline.state.DocumentStore;
import io.wakeline.state.ShardedDocument;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The stored form of every app's rollout state. A shard's content is by namespace, then by app. Not thread-safe. */
final class RolloutShards extends ShardedDocument<Map<String, Map<AppId, RolloutState>>, Map<AppId, RolloutState>> {
    static final String NAME = "rollouts";

    private final Set<String> overQuota = new TreeSet<>();

    RolloutShards() {
        super(new DocumentCodec<>(NAME, JsonObject::new, RolloutShards::fromJson, RolloutShards::toJson), Map.of());
    }

    /** Reads every shard that it knows of or can find, {@code hint} included, and tells whether any has changed. */
    boolean read(DocumentStore store, String hint) {
        Set<String> names = new HashSet<>(Set.of(hint));
        shards().forEach(shard -> names.add(shard.name()));
        for (int number = 1; store.read(name(number)).isPresent(); number++) {
            names.add(name(number));
        }
        return names.stream().filter(name -> update(name, store.read(name))).count() > 0;
    }

    Map<AppId, RolloutState> all() {
        Map<AppId, RolloutState> all = new HashMap<>();
        namespaces().forEach(namespace -> all.putAll(of(namespace)));
        return all;
    }

    /** Whether a shard has been deleted, and has yet to be written again. */
    boolean missing() {
        return shards().stream().anyMatch(shard -> shard.read().stored().isEmpty());
    }

    /** Why a shard cannot be read. It is named unless it is the first. */
    Optional<String> firstDamage() {
        return damage().entrySet().stream()
                .findFirst()
                .map(one -> one.getValue() + (one.getKey().equals(name(1)) ? "" : " (" + one.getKey() + ")"));
    }

    /** The namespaces of which the last call to {@link #changes} left something out. */
    Set<String> overQuota() {
        return overQuota;
    }

    /** What to write next, by the name of the shard. Empty if these states are what is stored. */
    Map<String, Map<String, Map<AppId, RolloutState>>> changes(Map<AppId, RolloutState> states) {
        overQuota.clear();
        Map<String, Map<AppId, RolloutState>> wanted = split(states);
        namespaces().forEach(namespace -> wanted.putIfAbsent(namespace, Map.of()));
        wanted.entrySet().removeIf(one -> one.getValue().equals(of(one.getKey())));
        wanted.replaceAll(this::withinQuota);
        Map<String, Map<String, Map<AppId, RolloutState>>> changes = new TreeMap<>();
        plan(wanted).forEach((name, next) -> {
            if (!next.namespaces().equals(shard(name).read().content().orElse(Map.of()))) {
                changes.put(name, next.namespaces());
            }
        });
        return changes;
    }

    @Override
    protected Map<String, Map<AppId, RolloutState>> byNamespace(Map<String, Map<AppId, RolloutState>> content) {
        return content;
    }

    @Override
    protected int bytes(Map<AppId, RolloutState> apps) {
        return apps.entrySet().stream()
                .mapToInt(one -> bytes(one.getKey(), one.getValue()))
                .sum();
    }

    private static int bytes(AppId app, RolloutState state) {
        return "\"\":,".length()
                + app.toString().length()
                + toJson(state).encode().length();
    }

    private Map<AppId, RolloutState> of(String namespace) {
        return part(namespace).orElse(Map.of());
    }

    /** Apps that are stored already come first. */
    private Map<AppId, RolloutState> withinQuota(String namespace, Map<AppId, RolloutState> apps) {
        Map<AppId, RolloutState> stored = of(namespace);
        List<AppId> inOrder = apps.keySet().stream()
                .sorted(Comparator.comparing((AppId app) -> !stored.containsKey(app))
                        .thenComparing(AppId::name))
                .toList();
        Map<AppId, RolloutState> kept = new HashMap<>();
        int left = QUOTA;
        for (AppId app : inOrder) {
            RolloutState state = apps.getOrDefault(app, RolloutState.UNKNOWN);
            left -= bytes(app, state);
            if (left < 0) {
                overQuota.add(namespace);
                break;
            }
            kept.put(app, state);
        }
        return kept;
    }

    private static Map<String, Map<AppId, RolloutState>> split(Map<AppId, RolloutState> all) {
        Map<String, Map<AppId, RolloutState>> parts = new HashMap<>();
        all.forEach((app, state) ->
                parts.computeIfAbsent(app.namespace(), first -> new HashMap<>()).put(app, state));
        return parts;
    }

    private static JsonObject toJson(Map<String, Map<AppId, RolloutState>> namespaces) {
        Map<String, Object> apps = new TreeMap<>();
        namespaces.values().forEach(some -> some.forEach((app, state) -> apps.put(app.toString(), toJson(state))));
        return JsonObject.of("apps", apps);
    }

    private static JsonObject toJson(RolloutState state) {
        return new JsonObject()
                .put("active", state.active().stream().sorted().toList())
                .put("good", state.good().stream().sorted().toList())
                .put("failed", new TreeMap<>(state.failed()));
    }

    private static Map<String, Map<AppId, RolloutState>> fromJson(JsonObject json) {
        Map<AppId, RolloutState> all = new HashMap<>();
        JsonObject apps = json.getJsonObject("apps");
        for (String name : apps.fieldNames()) {
            JsonObject one = apps.getJsonObject(name);
            JsonObject failed = one.getJsonObject("failed");
            Map<String, String> templates =
                    failed.fieldNames().stream().collect(Collectors.toMap(key -> key, failed::getString));
            String[] parts = name.split("/", 2);
            all.put(new AppId(parts[0], parts[1]), new RolloutState(keys(one, "active"), keys(one, "good"), templates));
        }
        return split(all);
    }

    private static Set<String> keys(JsonObject json, String field) {
        return json.getJsonArray(field).stream().map(String.class::cast).collect(Collectors.toSet());
    }
}
