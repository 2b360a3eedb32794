package io.wakeline.platform.docker;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.StopSignal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Wakeline reads of one container.
 *
 * @param exposed its TCP ports
 * @param startedAt of its latest run, which tells one run from the next
 */
record Container(
        String id,
        String name,
        Instant created,
        Map<String, String> labels,
        List<Integer> exposed,
        boolean tty,
        String stopSignal,
        int stopSeconds,
        boolean removedWhenStopped,
        Optional<Healthcheck> healthcheck,
        Status status,
        Instant startedAt,
        Instant finishedAt,
        int exitCode,
        boolean outOfMemory,
        Health health,
        ContainerNetworks networks) {
    /** The engine's states, as far as they differ here. */
    enum Status {
        STOPPED,
        /** It has exited, and its restart policy will start it again. */
        RESTARTING,
        RUNNING,
        PAUSED
    }

    /** By the engine's own runs of the healthcheck. */
    enum Health {
        UNKNOWN,
        HEALTHY,
        FAILING
    }

    record Healthcheck(Command command, Duration timeout) {}

    private static final Duration USUAL_CHECK_TIMEOUT = Duration.ofSeconds(30);
    private static final int USUAL_RETRIES = 3;
    private static final int USUAL_STOP_SECONDS = 10;

    /** From the answer to {@code GET /containers/ID/json}, where most fields may be null or missing. */
    static Container of(JsonObject json) {
        JsonObject config = object(json, "Config");
        JsonObject state = object(json, "State");
        Map<String, String> labels = new TreeMap<>();
        object(config, "Labels").forEach(label -> labels.put(label.getKey(), String.valueOf(label.getValue())));
        ContainerNetworks networks = ContainerNetworks.of(json);
        return new Container(
                json.getString("Id"),
                json.getString("Name").replaceFirst("^/", ""),
                time(json.getString("Created")),
                labels,
                Stream.of(object(config, "ExposedPorts"), object(object(json, "HostConfig"), "PortBindings"))
                        .flatMap(ports -> ports.fieldNames().stream())
                        .flatMap(port -> tcpPort(port).stream())
                        .distinct()
                        .sorted()
                        .toList(),
                config.getBoolean("Tty", false),
                Objects.toString(config.getValue("StopSignal"), ""),
                stopSeconds(config),
                object(json, "HostConfig").getBoolean("AutoRemove", false),
                healthcheck(object(config, "Healthcheck")),
                status(state),
                time(state.getString("StartedAt")),
                time(state.getString("FinishedAt")),
                state.getInteger("ExitCode", 0),
                state.getBoolean("OOMKilled", false),
                health(object(state, "Health"), object(config, "Healthcheck")),
                networks);
    }

    boolean isUp() {
        return status == Status.RUNNING || status == Status.PAUSED;
    }

    /** Whether a signal that the engine reports by its number is one that {@code docker stop} or {@code kill} ends it with. */
    boolean isStoppedBy(String signal) {
        String own = stopSignal.toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
        return own.equals(signal)
                || Stream.of(StopSignal.values())
                        .filter(one -> one == StopSignal.KILL
                                || one == StopSignal.TERM
                                || one.name().equals(own))
                        .anyMatch(one -> Integer.toString(one.number()).equals(signal));
    }

    static JsonObject object(JsonObject parent, String name) {
        return parent.getValue(name) instanceof JsonObject found ? found : new JsonObject();
    }

    /** Of a key such as {@code 80/tcp}. */
    static Optional<Integer> tcpPort(String key) {
        return key.matches("\\d{1,5}(/tcp)?")
                ? Optional.of(Integer.parseInt(key.replace("/tcp", "")))
                : Optional.empty();
    }

    /** The year 1 stands for never. */
    private static Instant time(@Nullable String text) {
        return text == null || text.startsWith("0001")
                ? Instant.EPOCH
                : OffsetDateTime.parse(text).toInstant();
    }

    /** Podman 4 reports 0 for a container that was given no time, and would then kill it at once. */
    private static int stopSeconds(JsonObject config) {
        return config.getValue("StopTimeout") instanceof Number given && given.intValue() != 0
                ? given.intValue()
                : USUAL_STOP_SECONDS;
    }

    private static Status status(JsonObject state) {
        if (state.getBoolean("Restarting", false)) {
            return Status.RESTARTING;
        }
        // Podman does not call a container running while it waits for its exit.
        boolean alive = state.getBoolean("Running", false) || "stopping".equals(state.getString("Status"));
        return state.getBoolean("Paused", false) ? Status.PAUSED : alive ? Status.RUNNING : Status.STOPPED;
    }

    private static Optional<Healthcheck> healthcheck(JsonObject check) {
        List<String> test = check.getValue("Test") instanceof JsonArray words
                ? words.stream().map(String::valueOf).toList()
                : List.of();
        if (test.size() < 2) {
            return Optional.empty();
        }
        long nanos = check.getLong("Timeout", 0L);
        List<String> words = test.subList(1, test.size());
        return Optional.of(new Healthcheck(
                test.get(0).equals("CMD-SHELL") ? new Command.Shell(String.join(" ", words)) : new Command.Words(words),
                nanos > 0 ? Duration.ofNanos(nanos) : USUAL_CHECK_TIMEOUT));
    }

    /** The engine also calls a container unhealthy from a pause until its next check, with no check having failed. */
    private static Health health(JsonObject health, JsonObject check) {
        String status = health.getString("Status", "");
        int retries = check.getInteger("Retries", 0);
        boolean failed = health.getInteger("FailingStreak", 0) >= (retries > 0 ? retries : USUAL_RETRIES);
        return "healthy".equals(status)
                ? Health.HEALTHY
                : "unhealthy".equals(status) && failed ? Health.FAILING : Health.UNKNOWN;
    }
}
