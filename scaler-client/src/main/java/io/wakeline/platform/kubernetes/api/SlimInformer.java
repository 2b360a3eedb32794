package io.wakeline.platform.kubernetes.api;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.wakeline.time.Clock;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An informer that keeps only names and versions, and passes each object on as it arrives.
 *
 * <p>A dead watch can look healthy for minutes. So objects that were read directly can be {@link #offer}ed, and the
 * informer is started afresh when it fails to catch up with them, or has had no event or bookmark for long. The
 * monitor guards the maps and orders the calls to the sink.
 */
public final class SlimInformer<T extends HasMetadata> {
    /** Hears of changes in order, on any thread. It must not block. Keys are {@code namespace/name}, or a Namespace's name. */
    public interface Sink<T> {
        void accept(String key, Optional<T> object);
    }

    private static final Logger LOG = LoggerFactory.getLogger(SlimInformer.class);
    private static final long PAGE = 200;
    private static final long CATCH_UP_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** The server sends a bookmark about once a minute. */
    private static final long SILENCE_NANOS = TimeUnit.SECONDS.toNanos(200);

    private static final int MOST_TOMBSTONES = 2000;

    private final String what;
    private final Informable<T> source;
    private final Supplier<T> blank;
    private final Sink<T> sink;
    private final Clock clock;
    private final boolean mayBeUninstalled;
    private final Map<String, Long> versions = new HashMap<>();
    private final Map<String, Long> offeredAt = new HashMap<>();
    private final Map<String, Long> tombstones = new LinkedHashMap<>();
    private volatile @Nullable SharedIndexInformer<T> informer;
    private int generation;
    private String lastSync = "";
    private long lastProgress;
    private volatile boolean synced;
    private volatile boolean forbidden;

    /** Whether its kind is a custom one that has been removed, and so has no objects. */
    private volatile boolean uninstalled;

    private volatile Optional<String> error = Optional.empty();

    SlimInformer(String what, Informable<T> source, Supplier<T> blank, Sink<T> sink, Clock clock) {
        this.clock = clock;
        this.what = what;
        this.source = source;
        this.blank = blank;
        this.mayBeUninstalled = blank.get() instanceof GenericKubernetesResource;
        this.sink = sink;
    }

    public static long version(HasMetadata object) {
        return Long.parseLong(Objects.toString(object.getMetadata().getResourceVersion(), "0"));
    }

    /** Lists and watches from the beginning. */
    void restart() {
        SharedIndexInformer<T> next = source.withLimit(PAGE).runnableInformer(0);
        int newGeneration = replace(next);
        next.itemStore(new Versions(newGeneration))
                .exceptionHandler((running, failure) -> {
                    forbidden = hasCode(failure, 403);
                    uninstalled = mayBeUninstalled && hasCode(failure, 404);
                    error = Optional.of("cannot watch " + what + ": " + ApiClient.explain(failure))
                            .filter(any -> !uninstalled);
                    return true; // Without this, an informer whose first list fails stops for good.
                })
                .start()
                .thenRun(() -> listed(newGeneration));
    }

    private static boolean hasCode(Throwable failure, int code) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause instanceof KubernetesClientException refusal && refusal.getCode() == code);
    }

    void stop() {
        replace(null);
    }

    private int replace(@Nullable SharedIndexInformer<T> next) {
        SharedIndexInformer<T> old;
        int newGeneration;
        synchronized (this) {
            old = informer;
            informer = next;
            newGeneration = ++generation;
            synced = false;
            lastProgress = clock.nanos();
            offeredAt.replaceAll((key, at) -> lastProgress);
        }
        if (old != null) {
            old.stop();
        }
        return newGeneration;
    }

    private synchronized void listed(int fromGeneration) {
        synced |= fromGeneration == generation;
    }

    boolean synced() {
        return synced || uninstalled;
    }

    /** Whether the last failure was for want of permission. */
    boolean forbidden() {
        return forbidden;
    }

    synchronized boolean isEmpty() {
        return versions.isEmpty();
    }

    Optional<String> error() {
        return error;
    }

    /** Starts afresh if the watch seems dead. */
    void check() {
        SharedIndexInformer<T> current = informer;
        if (current == null) {
            return;
        }
        if (current.isWatching()) {
            error = Optional.empty();
            forbidden = false;
            uninstalled = false;
        }
        if (overdue(Objects.toString(current.lastSyncResourceVersion(), ""))) {
            LOG.debug("The watch on {} has fallen silent, and is started afresh", what);
            restart();
        }
    }

    private synchronized boolean overdue(String sync) {
        long now = clock.nanos();
        if (!sync.equals(lastSync)) {
            lastSync = sync;
            lastProgress = now;
        }
        boolean behind = synced
                && now - lastProgress > CATCH_UP_NANOS
                && offeredAt.values().stream().anyMatch(at -> now - at > CATCH_UP_NANOS);
        return behind || now - lastProgress > SILENCE_NANOS;
    }

    /** Takes an object that was read directly, if it is newer than what the watch has delivered. */
    public synchronized void offer(T object) {
        String key = Cache.metaNamespaceKeyFunc(object);
        if (version(object) > Math.max(versions.getOrDefault(key, -1L), tombstones.getOrDefault(key, -1L))) {
            versions.put(key, version(object));
            offeredAt.putIfAbsent(key, clock.nanos());
            deliver(key, Optional.of(object));
        }
    }

    private void deliver(String key, Optional<T> object) {
        try {
            sink.accept(key, object);
        } catch (RuntimeException e) {
            LOG.warn("Skipping {} among {}, which cannot be understood: {}", key, what, e.toString());
        }
    }

    private synchronized @Nullable T stub(String key) {
        Long version = versions.get(key);
        if (version == null) {
            return null;
        }
        ObjectMeta metadata = new ObjectMeta();
        metadata.setNamespace(key.contains("/") ? key.substring(0, key.indexOf('/')) : null);
        metadata.setName(key.substring(key.indexOf('/') + 1));
        metadata.setResourceVersion(version.toString());
        T stub = blank.get();
        stub.setMetadata(metadata);
        return stub;
    }

    private synchronized @Nullable T watched(int fromGeneration, String key, T object) {
        T before = stub(key);
        long known = versions.getOrDefault(key, -1L);
        if (fromGeneration == generation && (version(object) >= known || !offeredAt.containsKey(key))) {
            offeredAt.remove(key);
            versions.put(key, version(object));
            if (version(object) != known) {
                deliver(key, Optional.of(object));
            }
        }
        return before;
    }

    private synchronized @Nullable T deleted(int fromGeneration, String key) {
        T before = stub(key);
        if (fromGeneration == generation && before != null) {
            offeredAt.remove(key);
            tombstones.remove(key);
            tombstones.put(key, versions.remove(key));
            if (tombstones.size() > MOST_TOMBSTONES) {
                tombstones.remove(tombstones.keySet().iterator().next());
            }
            deliver(key, Optional.empty());
        }
        return before;
    }

    private synchronized List<String> keys() {
        return List.copyOf(versions.keySet());
    }

    /** The informer's cache. Once its informer is stopped, it ignores changes. */
    private final class Versions implements ItemStore<T> {
        private final int generation;

        Versions(int generation) {
            this.generation = generation;
        }

        @Override
        public String getKey(T object) {
            return Cache.metaNamespaceKeyFunc(object);
        }

        @Override
        public @Nullable T put(String key, T object) {
            return watched(generation, key, object);
        }

        @Override
        public @Nullable T remove(String key) {
            return deleted(generation, key);
        }

        @Override
        public @Nullable T get(String key) {
            return stub(key);
        }

        @Override
        public Stream<String> keySet() {
            return keys().stream();
        }

        @Override
        public Stream<T> values() {
            return keySet().map(SlimInformer.this::stub).filter(Objects::nonNull);
        }

        @Override
        public int size() {
            return keys().size();
        }

        @Override
        public boolean isFullState() {
            return false;
        }
    }
}
