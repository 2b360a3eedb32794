package io.wakeline.scaler.autosleep;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.AppId;
import io.wakeline.platform.Platform;
import io.wakeline.state.DocumentStore;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What has been learned of each app, and its stored form. Only the leader has anything to write. History that cannot
 * be read is given up, since it can be learned again. Belongs to the scheduler.
 */
public final class TrafficHistoryStore {
    /** An app's habit, and when its last request ended. */
    record Entry(TrafficHistory history, Instant lastRequest) {}

    private static final Logger LOG = LoggerFactory.getLogger(TrafficHistoryStore.class);
    private static final String DOCUMENT = "history";
    private static final int FORMAT = 1;

    /** A ConfigMap holds 1 MiB. This is about 2,000 apps. */
    private static final int MOST_BYTES = 1_000_000;

    private static final Duration LONGEST = Duration.ofDays(3650);
    private static final Duration FORGOTTEN = Duration.ofDays(90);

    private final DocumentStore store;
    private final Duration pause;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<AppId, Entry> entries = new HashMap<>();
    private boolean loaded;
    private boolean newer;
    private boolean unsaved;
    private boolean calledSince;
    private boolean scheduled;

    /** {@code pause} is the time from a change to the write that stores it, along with all since. */
    public TrafficHistoryStore(DocumentStore store, Duration pause, Clock clock, Scheduler scheduler) {
        this.store = store;
        this.pause = pause;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /** A term has begun or ended. Another leader may have stored more since. */
    public void forget() {
        entries.clear();
        loaded = false;
        unsaved = false;
        calledSince = false;
    }

    Optional<Entry> of(AppId app) {
        if (!loaded) {
            loaded = true;
            newer = false;
            store.read(DOCUMENT).ifPresent(document -> load(document.text()));
        }
        return Optional.ofNullable(entries.get(app));
    }

    void put(AppId app, Entry entry) {
        Entry before = entries.put(app, entry);
        // Steady traffic has no gaps, and must cause no writes.
        unsaved |= !entry.history().gaps().isEmpty()
                && (before == null || !before.history().equals(entry.history()));
        calledSince |= !entry.history().gaps().isEmpty();
        if (unsaved && !scheduled) {
            scheduled = true;
            scheduler.after(pause, () -> {
                scheduled = false;
                write();
            });
        }
    }

    /** Stores what is new, before a stop. Any thread may call. */
    public CompletionStage<?> save() {
        return scheduler
                .call(() -> {
                    unsaved |= calledSince;
                    return write();
                })
                .thenCompose(written -> written);
    }

    private CompletionStage<?> write() {
        if (!unsaved || newer) {
            return CompletableFuture.completedFuture(true);
        }
        calledSince = false;
        unsaved = false;
        return store.write(DOCUMENT, store.read(DOCUMENT), text()).handle((write, failure) -> {
            if (failure != null) {
                LOG.warn("What sleep-after: auto has learned cannot be stored: {}", failure.getMessage());
            }
            scheduler.execute(() -> unsaved |= loaded && write != Platform.Write.DONE);
            return true;
        });
    }

    private String text() {
        Instant oldest = clock.wall().minus(FORGOTTEN);
        entries.values().removeIf(entry -> entry.lastRequest().isBefore(oldest));
        Map<String, Object> apps = new TreeMap<>();
        int bytes = 0;
        for (Map.Entry<AppId, Entry> one : mostDeservingFirst()) {
            TrafficHistory history = one.getValue().history();
            JsonObject json = JsonObject.of(
                    "lastRequest",
                    one.getValue().lastRequest().toEpochMilli(),
                    "start",
                    history.start(),
                    "gaps",
                    new JsonArray(history.gaps()));
            bytes += one.getKey().toString().length() + json.encode().length() + 4;
            if (bytes <= MOST_BYTES) {
                apps.put(one.getKey().toString(), json);
            }
        }
        return new JsonObject()
                .put("version", FORMAT)
                .put("apps", new JsonObject(apps))
                .encode();
    }

    /** Each namespace's latest, then each one's second latest, and so on: one with many apps crowds out no other. */
    private List<Map.Entry<AppId, Entry>> mostDeservingFirst() {
        List<Map.Entry<AppId, Entry>> latestFirst = entries.entrySet().stream()
                .sorted(Comparator.comparing(
                                (Map.Entry<AppId, Entry> one) -> one.getValue().lastRequest())
                        .reversed())
                .toList();
        Map<String, Integer> counts = new HashMap<>();
        Map<AppId, Integer> places = new HashMap<>();
        latestFirst.forEach(
                one -> places.put(one.getKey(), counts.merge(one.getKey().namespace(), 1, Integer::sum)));
        return latestFirst.stream()
                .sorted(Comparator.comparingInt(one -> places.getOrDefault(one.getKey(), 0)))
                .toList();
    }

    private void load(String text) {
        try {
            JsonObject json = new JsonObject(text);
            newer = json.getInteger("version") > FORMAT;
            if (newer) {
                LOG.warn(
                        "The learned history is from a newer release. It is left as it is, and sleep-after: auto starts afresh");
                return;
            }
            JsonObject apps = json.getJsonObject("apps");
            for (String name : apps.fieldNames()) {
                JsonObject one = apps.getJsonObject(name);
                String[] parts = name.split("/", 2);
                TrafficHistory history = new TrafficHistory(
                        one.getJsonArray("gaps").stream()
                                .map(TrafficHistoryStore::millis)
                                .toList(),
                        millis(one.getValue("start")));
                Instant last = Instant.ofEpochMilli(one.getLong("lastRequest"));
                millis(Duration.between(last, clock.wall()).abs().toMillis());
                entries.put(new AppId(parts[0], parts[1]), new Entry(history, last));
            }
        } catch (RuntimeException e) {
            entries.clear();
            LOG.warn("The learned history is damaged, so sleep-after: auto starts afresh");
        }
    }

    private static long millis(Object value) {
        long millis = ((Number) value).longValue();
        if (millis < 0 || millis > LONGEST.toMillis()) {
            throw new IllegalArgumentException("not a time: " + millis);
        }
        return millis;
    }
}
