package io.wakeline.scaler.rollout;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.AppId;
import io.wakeline.state.DocumentStore;
import io.wakeline.state.ShardLayout;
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

/** The stored form of all lineups, in as many documents as {@link ShardLayout} gives them. Not thread-safe. */
final class RolloutShards {
    private static final int FORMAT = 1;

    private final DocumentStore store;
    private final ShardLayout layout = new ShardLayout("rollouts");
    private final Set<String> names = new HashSet<>();
    private final Map<String, DocumentStore.Document> documents = new HashMap<>();

    /** By document and then by namespace. What a deleted or damaged document held stays here. */
    private final Map<String, Map<String, Map<AppId, RolloutState>>> contents = new HashMap<>();

    private final Map<String, String> damage = new TreeMap<>();
    private final Set<String> overShare = new TreeSet<>();

    RolloutShards(DocumentStore store) {
        this.store = store;
    }

    /** The store has told of this document, which may be one of ours. */
    void noticed(String document) {
        if (layout.includes(document)) {
            names.add(document);
        }
    }

    /** Tells whether anything has changed. */
    boolean read() {
        for (int number = 1; store.read(layout.name(number)).isPresent(); number++) {
            names.add(layout.name(number));
        }
        return names.stream().filter(this::read).count() > 0;
    }

    private boolean read(String name) {
        Optional<DocumentStore.Document> latest = store.read(name);
        DocumentStore.Document before = latest.isPresent() ? documents.put(name, latest.get()) : documents.remove(name);
        if (latest.equals(Optional.ofNullable(before))) {
            return false;
        }
        damage.remove(name);
        try {
            latest.ifPresent(document -> contents.put(name, byNamespace(parse(document.text()))));
        } catch (IllegalArgumentException e) {
            damage.put(name, String.valueOf(e.getMessage()));
        }
        Map<String, Integer> bytes = new HashMap<>();
        content(name).forEach((namespace, apps) -> bytes.put(namespace, bytes(apps)));
        layout.read(name, bytes, !damage.containsKey(name));
        return true;
    }

    private Map<String, Map<AppId, RolloutState>> content(String document) {
        return contents.getOrDefault(document, Map.of());
    }

    private Map<AppId, RolloutState> of(String namespace) {
        return layout.home(namespace).map(home -> content(home).get(namespace)).orElse(Map.of());
    }

    Map<AppId, RolloutState> all() {
        Map<AppId, RolloutState> all = new HashMap<>();
        layout.namespaces().forEach(namespace -> all.putAll(of(namespace)));
        return all;
    }

    Optional<DocumentStore.Document> document(String name) {
        return Optional.ofNullable(documents.get(name));
    }

    /** Whether one has been deleted, and has yet to be written again. */
    boolean missing() {
        return !documents.keySet().containsAll(names);
    }

    /** Why a document cannot be read. It is named unless it is the first. */
    Optional<String> damage() {
        return damage.entrySet().stream()
                .findFirst()
                .map(one -> one.getValue() + (one.getKey().equals(layout.name(1)) ? "" : " (" + one.getKey() + ")"));
    }

    /** The namespaces of which the last plan left something out. */
    Set<String> overShare() {
        return overShare;
    }

    /** The texts to write next, by the name of the document. Empty if these lineups are what is stored. */
    Map<String, String> plan(Map<AppId, RolloutState> states) {
        overShare.clear();
        Map<String, Map<AppId, RolloutState>> wanted = byNamespace(states);
        layout.namespaces().forEach(namespace -> wanted.putIfAbsent(namespace, Map.of()));
        wanted.entrySet().removeIf(one -> one.getValue().equals(of(one.getKey())));
        wanted.replaceAll(this::withinShare);
        Map<String, Integer> bytes = new HashMap<>();
        wanted.forEach((namespace, apps) -> bytes.put(namespace, bytes(apps)));
        Map<String, String> texts = new TreeMap<>();
        layout.plan(bytes).forEach((name, members) -> {
            Map<String, Map<AppId, RolloutState>> next = members.keySet().stream()
                    .collect(Collectors.toMap(one -> one, one -> wanted.getOrDefault(one, of(one))));
            if (documents.containsKey(name) ? !next.equals(content(name)) : !next.isEmpty()) {
                texts.put(name, text(next));
            }
        });
        return texts;
    }

    /** Those that are stored already come first. */
    private Map<AppId, RolloutState> withinShare(String namespace, Map<AppId, RolloutState> apps) {
        Map<AppId, RolloutState> stored = of(namespace);
        List<AppId> inOrder = apps.keySet().stream()
                .sorted(Comparator.comparing((AppId app) -> !stored.containsKey(app))
                        .thenComparing(AppId::name))
                .toList();
        Map<AppId, RolloutState> kept = new HashMap<>();
        int left = ShardLayout.SHARE;
        for (AppId app : inOrder) {
            RolloutState state = apps.getOrDefault(app, RolloutState.UNKNOWN);
            left -= bytes(app, state);
            if (left < 0) {
                overShare.add(namespace);
                break;
            }
            kept.put(app, state);
        }
        return kept;
    }

    private static Map<String, Map<AppId, RolloutState>> byNamespace(Map<AppId, RolloutState> all) {
        Map<String, Map<AppId, RolloutState>> parts = new HashMap<>();
        all.forEach((app, state) ->
                parts.computeIfAbsent(app.namespace(), first -> new HashMap<>()).put(app, state));
        return parts;
    }

    private static int bytes(Map<AppId, RolloutState> apps) {
        return apps.entrySet().stream()
                .mapToInt(one -> bytes(one.getKey(), one.getValue()))
                .sum();
    }

    private static int bytes(AppId app, RolloutState state) {
        return "\"\":,".length()
                + app.toString().length()
                + json(state).encode().length();
    }

    private static String text(Map<String, Map<AppId, RolloutState>> namespaces) {
        Map<String, Object> apps = new TreeMap<>();
        namespaces.values().forEach(some -> some.forEach((app, state) -> apps.put(app.toString(), json(state))));
        return JsonObject.of("version", FORMAT, "apps", new JsonObject(apps)).encode();
    }

    private static JsonObject json(RolloutState state) {
        return JsonObject.of(
                "active",
                sorted(state.active()),
                "good",
                sorted(state.good()),
                "failed",
                new JsonObject(new TreeMap<String, Object>(state.failed())));
    }

    private static JsonArray sorted(Set<String> keys) {
        return new JsonArray(keys.stream().sorted().toList());
    }

    private static Map<AppId, RolloutState> parse(String text) {
        Object format;
        Map<AppId, RolloutState> all = new HashMap<>();
        try {
            JsonObject json = new JsonObject(text);
            format = json.getInteger("version").toString();
            JsonObject apps = json.getInteger("version") == FORMAT ? json.getJsonObject("apps") : new JsonObject();
            for (String name : apps.fieldNames()) {
                JsonObject one = apps.getJsonObject(name);
                JsonObject failed = one.getJsonObject("failed");
                String[] parts = name.split("/", 2);
                all.put(
                        new AppId(parts[0], parts[1]),
                        new RolloutState(
                                keys(one, "active"),
                                keys(one, "good"),
                                failed.fieldNames().stream().collect(Collectors.toMap(key -> key, failed::getString))));
            }
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("it is damaged", e);
        }
        if (!format.equals(Integer.toString(FORMAT))) {
            throw new IllegalArgumentException("it has the format " + format + ", and this release reads " + FORMAT);
        }
        return all;
    }

    private static Set<String> keys(JsonObject json, String field) {
        return json.getJsonArray(field).stream().map(String.class::cast).collect(Collectors.toSet());
    }
}
