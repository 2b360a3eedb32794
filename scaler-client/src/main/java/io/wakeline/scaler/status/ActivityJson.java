package io.wakeline.scaler.status;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.AppId;
import io.wakeline.app.Instance;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.HeaderMatch;
import io.wakeline.time.Clock;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes what revisions have been through as the JSON of {@code /api/v1/activity}. Belongs to the scheduler. */
public final class ActivityJson {
    private static final int MOST_EVENTS = 100;
    private static final int MOST_STARTS = 20;

    /** One revision, under the name that status shows. */
    public record Subject(RevisionId shownId, Workload workload, RevisionHistory history) {}

    private final long now;
    private final Instant wall;

    public ActivityJson(Clock clock) {
        now = clock.nanos();
        wall = clock.wall();
    }

    /** {@code app} is a name, {@code namespace/name}, or empty for all. Only one that is named gets its details. */
    public JsonObject of(Collection<Subject> all, String app) {
        List<Subject> chosen =
                all.stream().filter(one -> matches(app, one.shownId().app())).toList();
        List<RevisionHistory> histories = chosen.stream().map(Subject::history).toList();
        double requests = histories.stream().mapToDouble(one -> one.requests).sum();
        List<JsonObject> revisions =
                chosen.stream().map(one -> revision(one, !app.isEmpty())).toList();
        return new JsonObject()
                .put("now", time(now))
                .put("requests", Math.round(requests))
                .put("wakes", sum(histories, one -> one.wakes))
                .put("watchedSeconds", sum(histories, one -> seconds(now - one.began)))
                .put("asleepSeconds", sum(histories, one -> seconds(one.asleepNanos(now))))
                .put("events", newest(chosen, one -> one.events, event -> event.at, this::event, MOST_EVENTS))
                .put("coldStarts", newest(chosen, one -> one.starts, start -> start.wake.at, this::start, MOST_STARTS))
                .put("revisions", revisions);
    }

    private static boolean matches(String app, AppId id) {
        return app.isEmpty() || app.equals(id.name()) || app.equals(id.toString());
    }

    private static long sum(List<RevisionHistory> histories, ToLongFunction<RevisionHistory> of) {
        return histories.stream().mapToLong(of).sum();
    }

    private <T> List<JsonObject> newest(
            List<Subject> revisions,
            Function<RevisionHistory, Collection<T>> of,
            ToLongFunction<T> at,
            Function<T, JsonObject> write,
            int most) {
        return revisions.stream()
                .flatMap(revision -> of.apply(revision.history).stream().map(one -> Map.entry(revision, one)))
                .sorted(Comparator.comparingLong(entry -> now - at.applyAsLong(entry.getValue())))
                .limit(most)
                .map(entry -> named(entry.getKey()).mergeIn(write.apply(entry.getValue())))
                .toList();
    }

    private static JsonObject named(Subject revision) {
        RevisionId id = revision.shownId();
        return new JsonObject()
                .put("namespace", id.app().namespace())
                .put("app", id.app().name())
                .put("name", id.name());
    }

    private JsonObject event(RevisionHistory.Event event) {
        return new JsonObject()
                .put("at", time(event.at))
                .put("kind", event.kind)
                .put("reason", event.reason);
    }

    private JsonObject start(RevisionHistory.Start start) {
        return new JsonObject()
                .put("at", time(start.wanted))
                .put("reason", start.wake.reason)
                .put("wakeMillis", (start.wake.at - start.wanted) / 1_000_000)
                .put("launchMillis", stageMillis(start.wake.at, start.launched))
                .put("readyMillis", stageMillis(start.launched.orElse(0), start.ready));
    }

    /** Null for a stage that has not ended. */
    private static @Nullable Long stageMillis(long began, OptionalLong ended) {
        return ended.isPresent() ? (ended.getAsLong() - began) / 1_000_000 : null;
    }

    private JsonObject revision(Subject revision, boolean detailed) {
        RevisionHistory history = revision.history;
        JsonObject json = named(revision)
                .put("watchedSeconds", seconds(now - history.began))
                .put("asleepSeconds", seconds(history.asleepNanos(now)));
        if (detailed) {
            RevisionHistory.Start last = history.starts.peekFirst();
            List<Instance> instances = revision.workload().instances();
            json.put("lastWake", last == null ? null : start(last))
                    .put(
                            "instances",
                            instances.stream().map(ActivityJson::instance).toList())
                    .put("settings", settings(revision.workload().settings()));
        }
        return json;
    }

    private static JsonObject instance(Instance instance) {
        InetSocketAddress address = instance.address();
        return new JsonObject()
                .put("name", instance.id())
                .put("state", instance.phase().name().toLowerCase(Locale.ROOT))
                .put("address", address.isUnresolved() ? null : address.getHostString() + ":" + address.getPort());
    }

    /** The admin port has no login, so the values that tend to be secrets are left out. */
    private static JsonObject settings(Settings settings) {
        JsonObject json = new JsonObject();
        for (Setting<?> setting : settings.has(Keys.COMMAND) ? Keys.local() : Keys.kubernetes()) {
            json.put(setting.name(), setting.showIn(settings));
        }
        hide(json, Keys.ENV, settings.get(Keys.ENV).keySet());
        List<HeaderMatch> headers = settings.get(Keys.HEADERS);
        hide(json, Keys.HEADERS, headers.stream().map(HeaderMatch::name).toList());
        return json;
    }

    private static void hide(JsonObject json, Setting<?> setting, Collection<String> names) {
        if (!names.isEmpty()) {
            json.put(setting.name(), String.join(", ", new TreeSet<>(names)) + " (values hidden)");
        }
    }

    private String time(long nanos) {
        return wall.minusNanos(now - nanos).truncatedTo(ChronoUnit.MILLIS).toString();
    }

    private static long seconds(long nanos) {
        return nanos / 1_000_000_000;
    }
}
