package io.wakeline.platform.kubernetes.api;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.state.DocumentStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Keeps each document in a ConfigMap of Wakeline's own namespace, which every interceptor watches. */
public final class ConfigMapStore implements DocumentStore {
    private static final String KEY = "state.json";

    private final ApiClient api;
    private final RateLimitedWriter writes;
    private final InstallationId installation;
    private final Map<String, Document> documents = new ConcurrentHashMap<>();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private final Consumer<ConfigMap> offer;

    public ConfigMapStore(ClusterContext cluster) {
        this.api = cluster.api();
        this.writes = cluster.writes();
        this.installation = cluster.installation();
        this.offer = cluster.watches()
                .add(ConfigMap::new, List.of(installation.namespace()), installation.labels(), this::seen);
    }

    private void seen(String key, Optional<ConfigMap> map) {
        String prefix = installation.namespace() + "/" + installation.name() + "-";
        if (key.startsWith(prefix)) {
            String name = key.substring(prefix.length());
            Optional<Document> document =
                    map.map(one -> new Document(one.getData().getOrDefault(KEY, ""), SlimInformer.version(one)));
            documents.compute(name, (same, old) -> document.orElse(null));
            listeners.forEach(listener -> listener.accept(name));
        }
    }

    @Override
    public Optional<Document> read(String name) {
        return Optional.ofNullable(documents.get(name));
    }

    @Override
    public void watch(Consumer<String> listener) {
        listeners.add(listener);
    }

    @Override
    public CompletionStage<Platform.Write> write(String name, Optional<Document> replacing, String text) {
        String all = ObjectRef.Kind.CONFIG_MAP.path(installation.namespace());
        String one = all + "/" + installation.name() + "-" + name;
        JsonObject metadata = JsonObject.of("name", installation.name() + "-" + name, "labels", installation.labels());
        replacing.ifPresent(old -> metadata.put("resourceVersion", Long.toString(old.version())));
        JsonObject map = JsonObject.of("metadata", metadata, "data", JsonObject.of(KEY, text));
        return writes.send(
                        RateLimitedWriter.Lane.RESIZE,
                        () -> replacing.isPresent() ? api.replace(one, map) : api.create(all, map))
                .thenCompose(reply -> {
                    boolean conflict = reply.code() == 409;
                    return (conflict ? api.get(one) : CompletableFuture.completedFuture(reply)).thenApply(latest -> {
                        offer.accept(api.parse(latest, ConfigMap.class));
                        return conflict ? Platform.Write.CONFLICT : Platform.Write.DONE;
                    });
                });
    }
}
