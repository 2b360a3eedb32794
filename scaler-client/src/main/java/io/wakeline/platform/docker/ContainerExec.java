package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.instance.CommandWords;
import io.wakeline.problem.RootCause;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.ErrorMessages;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Runs commands inside containers, as {@code docker exec} does. Belongs to the platform's thread. */
record ContainerExec(Vertx vertx, EngineClient engine) {
    /**
     * How a run ended.
     *
     * @param exitCode empty if it could not start, or was still running at its limit
     * @param description such as "exits with code 2: its last line", to follow the setting's name
     */
    record Result(OptionalInt exitCode, String description) {
        boolean exitedWith(int code) {
            return exitCode.equals(OptionalInt.of(code));
        }
    }

    private static final int LONGEST_LINE = 200;
    private static final long POLL_MILLIS = 20;

    /** It never fails. The engine has no call that ends a command, so one that is over its limit runs on. */
    Future<Result> run(String container, Command command, Optional<Integer> port, Duration limit) {
        JsonObject exec = JsonObject.of(
                "Cmd",
                CommandWords.of(command, port),
                "AttachStdout",
                true,
                "AttachStderr",
                true,
                "Env",
                port.map(number -> "PORT=" + number).stream().toList());
        long deadline = System.nanoTime() + limit.toNanos();
        AtomicReference<String> lastLine = new AtomicReference<>("");
        return engine.post("/containers/" + container + "/exec", exec)
                .compose(EngineClient::body)
                .map(body -> "/exec/" + body.toJsonObject().getString("Id"))
                .compose(path -> engine.post(path + "/start", JsonObject.of("Detach", false))
                        .compose(output -> readUntil(
                                deadline,
                                output,
                                line -> lastLine.set(
                                        line.isBlank()
                                                ? lastLine.get()
                                                : ": " + ErrorMessages.shorten(line.strip(), LONGEST_LINE))))
                        .compose(ended -> exitCode(path, deadline)))
                .timeout(Math.max(1, limit.toMillis()), TimeUnit.MILLISECONDS)
                .map(code -> new Result(OptionalInt.of(code), "exits with code " + code + lastLine.get()))
                .otherwise(failure -> new Result(
                        OptionalInt.empty(),
                        System.nanoTime() - deadline >= 0
                                ? "does not end within " + Durations.show(limit) + lastLine.get()
                                : "cannot run: " + RootCause.message(failure)));
    }

    /** Fails, with a message that names the setting, unless its command exits 0. */
    Future<Void> require(
            String container, Setting<Optional<Command>> command, Settings settings, Setting<Duration> limit) {
        return run(
                        container,
                        settings.get(command).orElseThrow(),
                        settings.get(Keys.CONTAINER_PORT),
                        settings.get(limit))
                .compose(result -> result.exitedWith(0)
                        ? Future.succeededFuture()
                        : Future.failedFuture(command + " " + result.description()));
    }

    private Future<Void> readUntil(long deadline, HttpClientResponse output, Consumer<String> lines) {
        long timer = vertx.setTimer(
                Math.max(1, (deadline - System.nanoTime()) / 1_000_000 + 1),
                late -> output.request().connection().close());
        return OutputFrames.read(output, false, lines).onComplete(ended -> vertx.cancelTimer(timer));
    }

    /** The output can end before the command does. */
    private Future<Integer> exitCode(String path, long deadline) {
        return engine.read(path + "/json").map(Buffer::toJsonObject).compose(exec -> {
            if (!exec.getBoolean("Running", false) && exec.getValue("ExitCode") instanceof Number code) {
                return Future.succeededFuture(code.intValue());
            }
            return System.nanoTime() - deadline >= 0
                    ? Future.failedFuture(new TimeoutException())
                    : vertx.timer(POLL_MILLIS).compose(due -> exitCode(path, deadline));
        });
    }
}
