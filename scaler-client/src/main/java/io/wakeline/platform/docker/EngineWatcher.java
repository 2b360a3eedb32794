package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import io.vertx.core.parsetools.RecordParser;
import io.wakeline.problem.PrintableText;
import io.wakeline.problem.Problem;
import io.wakeline.problem.RootCause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the labelled containers. A container's state comes from reading it again after each event, since
 * engines differ in their events' names and order. After a gap it lists them all. Belongs to the platform's thread.
 */
final class EngineWatcher {
    /** What it finds. */
    interface Listener {
        /** All that there are, after a start or a gap, and the readings of those that could be read. */
        void listed(Set<String> ids, List<Reading> all);

        void changed(Reading one);

        void removed(String id);

        /** The engine has sent the container a signal, or seen it exit. */
        void event(String id, String action, JsonObject attributes, Instant at);

        void lost();

        /** Whether it has been told of the container. Not every event has the labels. */
        boolean knows(String id);
    }

    /** {@code serial} orders the beginnings of reads and what else takes one from {@link #nextSerial}. */
    record Reading(Container container, long serial) {}

    private static final Logger LOG = LoggerFactory.getLogger(EngineWatcher.class);
    private static final long PING_MILLIS = 2000;
    private static final long FIRST_RETRY_MILLIS = 50;
    private static final long LONGEST_RETRY_MILLIS = 2000;
    private static final int READS_AT_ONCE = 8;
    private static final int MOST_EVENT_BYTES = 8 << 20;

    private final Vertx vertx;
    private final EngineClient engine;
    private final Listener listener;
    /** Those that are being read, and whether each has changed again meanwhile. */
    private final Map<String, Boolean> reading = new HashMap<>();

    private final Set<String> changedWhileListing = new LinkedHashSet<>();
    private final Map<String, Problem> unreadable = new ConcurrentHashMap<>();
    private @Nullable HttpClientResponse events;
    /** Counts connections, so that nothing from before a gap is taken for news. */
    private long session;

    private long serial;
    private boolean connected;
    private volatile Optional<Problem> problem = Optional.empty();

    EngineWatcher(Vertx vertx, EngineClient engine, Listener listener) {
        this.vertx = vertx;
        this.engine = engine;
        this.listener = listener;
    }

    boolean connected() {
        return connected;
    }

    /** Any thread may ask. */
    List<Problem> problems() {
        return problem.map(List::of).orElseGet(() -> List.copyOf(unreadable.values()));
    }

    long nextSerial() {
        return ++serial;
    }

    /** Connects for the first time, and does not try again if that fails. It gives the engine's name. */
    Future<String> start() {
        return connect().onSuccess(name -> pingLater());
    }

    private Future<String> connect() {
        long mine = ++session;
        return engine.negotiate()
                .compose(name -> engine.events()
                        .compose(response -> {
                            follow(response, mine);
                            return engine.list(ContainerLabels.ENABLED);
                        })
                        .compose(ids -> readAll(ids, 0, new ArrayList<>()).map(all -> {
                            if (session != mine) {
                                throw new IllegalStateException("its events have ended");
                            }
                            connected = true;
                            unreadable.keySet().retainAll(Set.copyOf(ids));
                            listener.listed(Set.copyOf(ids), all);
                            List<String> changed = List.copyOf(changedWhileListing);
                            changedWhileListing.clear();
                            changed.forEach(this::refresh);
                            return name;
                        })))
                .onFailure(failure -> hangUp());
    }

    private Future<List<Reading>> readAll(List<String> ids, int from, List<Reading> found) {
        if (from >= ids.size()) {
            return Future.succeededFuture(found);
        }
        List<Future<Optional<Reading>>> some = ids.subList(from, Math.min(ids.size(), from + READS_AT_ONCE)).stream()
                .map(id -> read(id).otherwise(Optional.empty()))
                .toList();
        return Future.all(some).compose(done -> {
            some.forEach(one -> one.result().ifPresent(found::add));
            return readAll(ids, from + READS_AT_ONCE, found);
        });
    }

    /** Empty if the container is gone. One that cannot be read stays as it was, and holds up no other. */
    private Future<Optional<Reading>> read(String id) {
        long began = nextSerial();
        return engine.inspect(id)
                .map(container -> Optional.of(new Reading(container, began)))
                .recover(failure -> EngineException.isNotFound(failure)
                        ? Future.succeededFuture(Optional.empty())
                        : Future.failedFuture(failure))
                .onSuccess(found -> unreadable.remove(id))
                .onFailure(failure -> {
                    Problem why = new Problem(
                            "container " + PrintableText.of(id.substring(0, Math.min(12, id.length()))),
                            "cannot be read: " + PrintableText.of(RootCause.message(failure)),
                            Problem.Kind.ERROR);
                    if (unreadable.put(id, why) == null && failure instanceof EngineException) {
                        LOG.warn("{}", why);
                    }
                });
    }

    private void follow(HttpClientResponse response, long mine) {
        events = response;
        RecordParser lines = RecordParser.newDelimited("\n", line -> {
                    if (session == mine && line.length() > 0) {
                        onEvent(line.toJsonObject());
                    }
                })
                .maxRecordSize(MOST_EVENT_BYTES);
        response.handler(part -> {
            try {
                lines.handle(part);
            } catch (DecodeException | IllegalStateException | ClassCastException e) {
                lose(mine, "an event cannot be read");
            }
        });
        response.exceptionHandler(failure -> lose(mine, RootCause.message(failure)));
        response.endHandler(end -> lose(mine, "its events have ended"));
    }

    private void onEvent(JsonObject event) {
        String action = event.getString("Action", "");
        JsonObject actor = Container.object(event, "Actor");
        String id = actor.getString("ID", "");
        JsonObject attributes = Container.object(actor, "Attributes");
        // Each run of a healthcheck gives three events that start with "exec".
        if (!action.startsWith("exec")
                && !id.isEmpty()
                && (attributes.containsKey(ContainerLabels.ENABLED) || listener.knows(id))) {
            listener.event(id, action, attributes, Instant.EPOCH.plusNanos(event.getLong("timeNano", 0L)));
            refresh(id);
        }
    }

    /** Has the listener hear of the container by a read that begins after this call. */
    void refresh(String id) {
        if (!connected) {
            changedWhileListing.add(id);
            return;
        }
        if (reading.containsKey(id)) {
            reading.put(id, true);
            return;
        }
        reading.put(id, false);
        long mine = session;
        read(id).onComplete(result -> {
            if (session == mine) {
                boolean again = Boolean.TRUE.equals(reading.remove(id));
                if (result.succeeded()) {
                    result.result().ifPresentOrElse(listener::changed, () -> listener.removed(id));
                }
                if (again) {
                    refresh(id);
                }
            }
        });
    }

    /** Whether the engine answers now. A frozen one keeps its connections open, and only says nothing. */
    Future<Boolean> confirm() {
        long mine = session;
        return connected
                ? engine.ping().map(answer -> session == mine).otherwise(failure -> {
                    lose(mine, failure instanceof TimeoutException ? "it does not answer" : RootCause.message(failure));
                    return false;
                })
                : Future.succeededFuture(false);
    }

    private void pingLater() {
        vertx.setTimer(
                PING_MILLIS,
                timer -> confirm().onComplete(answer -> {
                    pingLater();
                    List.copyOf(unreadable.keySet()).forEach(this::refresh);
                }));
    }

    private void lose(long lostSession, String why) {
        if (lostSession != session) {
            return;
        }
        boolean wasConnected = connected;
        hangUp();
        if (wasConnected) {
            problem = Optional.of(outage(why));
            LOG.warn("{}", problem.get());
            listener.lost();
            reconnect(FIRST_RETRY_MILLIS);
        }
    }

    private Problem outage(String why) {
        return new Problem(
                engine.address().toString(),
                "the engine cannot be reached (" + PrintableText.of(why)
                        + "), so containers are neither started nor stopped",
                Problem.Kind.ERROR);
    }

    private void hangUp() {
        session++;
        connected = false;
        reading.clear();
        if (events != null) {
            events.request().connection().close();
            events = null;
        }
    }

    private void reconnect(long millis) {
        vertx.setTimer(
                millis,
                timer -> connect()
                        .onSuccess(name -> {
                            problem = Optional.empty();
                            LOG.info("The engine is back: {}", name);
                        })
                        .onFailure(failure -> {
                            problem = Optional.of(outage(RootCause.message(failure)));
                            reconnect(Math.min(2 * millis, LONGEST_RETRY_MILLIS));
                        }));
    }
}
