package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.http.HttpClientResponse;
import io.wakeline.app.AppId;
import io.wakeline.platform.OutputLog;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Copies the output of one run of a container to where {@code wakeline logs} reads it. Belongs to the platform's thread. */
final class RunOutput {

    /** The last lines can arrive after the exit has. */
    private static final long GRACE_MILLIS = 1000;

    final String name;

    private final DockerContext context;
    private final OutputLog.InstanceOutput output;
    private Future<?> copied = Future.succeededFuture();
    private @Nullable HttpClientResponse stream;
    private Optional<Instant> brokenAt = Optional.empty();
    private boolean closed;

    RunOutput(DockerContext context, AppId app, String name) {
        this.context = context;
        this.name = name;
        this.output = context.output().open(app, name);
    }

    void follow(Container container, Instant since) {
        String path = String.format(
                Locale.ROOT,
                "/containers/%s/logs?follow=1&stdout=1&stderr=1&tail=%d&since=%d.%09d",
                container.id(),
                OutputLog.MOST_LINES,
                since.getEpochSecond(),
                since.getNano());
        copied = context.engine().stream(path)
                .compose(response -> {
                    stream = response;
                    if (closed) {
                        hangUp();
                    }
                    return OutputFrames.read(response, container.tty(), output::add);
                })
                .onComplete(ended -> {
                    stream = null;
                    if (ended.cause() instanceof EngineException refusal) {
                        output.remark("its output cannot be read: " + refusal.getMessage());
                    } else {
                        brokenAt = Optional.of(Instant.now());
                    }
                });
    }

    /** Goes on after a gap, for a run that has outlived its stream. */
    void resume(Container container) {
        Optional<Instant> since = brokenAt;
        brokenAt = Optional.empty();
        since.ifPresent(time -> follow(container, time));
    }

    void close(OutputLog.Ending ending, String cause) {
        copied.timeout(GRACE_MILLIS, TimeUnit.MILLISECONDS).onComplete(done -> {
            closed = true;
            hangUp();
            output.remark(cause);
            output.close(ending);
        });
    }

    private void hangUp() {
        if (stream != null) {
            stream.request().connection().close();
        }
    }
}
