package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.wakeline.app.Pause;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;

/** What is done to one container, by the engine or by the container's own commands. Belongs to the platform's thread. */
record ContainerActions(DockerContext context, Container container, Settings settings) {
    Future<?> start() {
        return context.engine().change(container.id(), "start");
    }

    Future<?> freeze() {
        return context.engine().change(container.id(), "pause");
    }

    Future<?> thaw() {
        return context.engine().change(container.id(), "unpause");
    }

    Future<?> runPauseCommand() {
        return context.exec().require(container.id(), Keys.PAUSE_COMMAND, settings, Keys.STOP_TIMEOUT);
    }

    Future<?> runResumeCommand() {
        return context.exec().require(container.id(), Keys.RESUME_COMMAND, settings, Keys.PROGRESS_DEADLINE);
    }

    /** As far as it can. */
    Future<?> undoPause(boolean frozen, boolean byCommand) {
        boolean resumes = byCommand && Pause.resumeBeforeStop(settings).isPresent();
        return (frozen ? thaw() : Future.succeededFuture())
                .transform(thawed -> resumes
                        ? context.exec().require(container.id(), Keys.RESUME_COMMAND, settings, Keys.STOP_TIMEOUT)
                        : Future.succeededFuture())
                .otherwiseEmpty();
    }

    Future<?> stop(boolean pausedByCommand) {
        // The engine takes whole seconds.
        long seconds = settings.has(Keys.STOP_TIMEOUT)
                ? settings.get(Keys.STOP_TIMEOUT).plusMillis(999).toSeconds()
                : container.stopSeconds();
        return undoPause(container.status() == Container.Status.PAUSED, pausedByCommand)
                .compose(resumed -> context.engine().change(container.id(), "stop?t=" + seconds));
    }
}
