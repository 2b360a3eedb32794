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
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes what revisions have been through as the JSON of {@code /api/v1/activity}. Belongs to the scheduler. */
public final class ActivityJson {
    private static final int MOST_EVENTS = 100;
    private static final int MOST_STARTS = 20;

    /** One revision or environment, under the name that status shows. */
    public record Subject(RevisionId shownId, Workload workload, RevisionHistory history, boolean environment) {}

    private final long now;
    private final Instant wall;

    private final Function<AppId, Optional<Savings>> savings;
    private final Supplier<Optional<Savings>> totalSavings;

    public ActivityJson(
            Clock clock, Function<AppId, Optional<Savings>> savings, Supplier<Optional<Savings>> totalSavings) {
        this.savings = savings;
        this.totalSavings = totalSavings;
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
        Optional<Savings> saved = app.isEmpty()
                ? totalSavings.get()
                : chosen.stream()
                        .map(one -> one.shownId().app())
                        .distinct()
                        .flatMap(id -> savings.apply(id).stream())
                        .reduce(Savings::plus);
        return new JsonObject()
                .put("now", time(now))
                .put("requests", Math.round(requests))
                .put("wakes", sum(histories, one -> one.wakes))
                .mergeIn(savings(saved))
                .put("events", newest(chosen, one -> one.events, event -> event.at, this::event, MOST_EVENTS))
                .put("coldStarts", newest(chosen, one -> one.starts, start -> start.wake.at, this::start, MOST_STARTS))
                .put("revisions", revisions);
    }

    private JsonObject savings(Optional<Savings> known) {
        Savings saved = known.orElseGet(() -> Savings.none(wall));
        return new JsonObject()
                .put("since", saved.since().truncatedTo(ChronoUnit.SECONDS).toString())
                .put("watchedSeconds", saved.watchedMillis() / 1000)
                .put("asleepSeconds", saved.asleepMillis() / 1000)
                .put("savedInstanceSeconds", saved.savedMillis() / 1000);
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
        JsonObject json = JsonObject.of("at", time(event.at), "kind", event.kind, "reason", event.reason);
        event.crash.ifPresent(crash -> json.put("instance", crash.instance())
                .put("exitCode", crash.exitCode().isPresent() ? crash.exitCode().getAsInt() : null));
        return json;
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
        Settings own = revision.workload().settings();
        JsonObject json = named(revision)
                .mergeIn(savings(savings.apply(revision.shownId().app())))
                .put(
                        "hosts",
                        Stream.concat(own.get(Keys.HOSTS).stream(), own.get(Keys.PREVIEW_HOSTS).stream())
                                .toList());
        if (detailed) {
            RevisionHistory.Start last = history.starts.peekFirst();
            List<Instance> instances = revision.workload().instances();
            json.put("lastWake", last == null ? null : start(last))
                    .put(
                            "instances",
                            instances.stream().map(ActivityJson::instance).toList())
                    .put("settings", settings(revision));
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
    private static JsonObject settings(Subject revision) {
        Settings settings = revision.workload().settings();
        JsonObject json = new JsonObject();
        for (Setting<?> setting : revision.environment()
                ? Keys.OF_ENVIRONMENT
                : revision.workload().isContainer()
                        ? Keys.docker()
                        : settings.has(Keys.COMMAND) ? Keys.local() : Keys.kubernetes()) {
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
}
