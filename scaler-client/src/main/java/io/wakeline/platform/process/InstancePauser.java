package io.wakeline.platform.process;

import io.wakeline.app.Pause;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Pauses and resumes one instance, by freezing it or by its own commands. Any thread may call; the methods block. */
final class InstancePauser {
    /** Runs a command in the instance's folder and environment. */
    interface Commands {
        CompletableFuture<CheckCommand.Result> run(Command command, Duration limit);
    }

    private final ProcessFreezer freezer;
    private final Commands commands;
    /** The settings under which its pause-command was started, until it has been resumed. */
    private volatile @Nullable Settings pausedUnder;

    InstancePauser(ProcessFreezer freezer, Commands commands) {
        this.freezer = freezer;
        this.commands = commands;
    }

    /** {@code beforeCommand} runs once {@link #resumeBeforeStop} has its new value. */
    void pause(Settings settings, Runnable beforeCommand) throws IOException {
        if (Pause.of(settings) == Pause.FROZEN) {
            freezer.freeze();
            return;
        }
        pausedUnder = settings;
        beforeCommand.run();
        run(commands, Keys.PAUSE_COMMAND, settings, Keys.STOP_TIMEOUT);
    }

    void resume() throws IOException {
        Settings settings = pausedUnder;
        if (settings == null) {
            freezer.thaw();
        } else {
            run(commands, Keys.RESUME_COMMAND, settings, Keys.PROGRESS_DEADLINE);
            pausedUnder = null;
        }
    }

    boolean pausedByCommand() {
        return pausedUnder != null;
    }

    /** Empty unless its pause-command has been started. */
    Optional<Command> resumeBeforeStop() {
        return Optional.ofNullable(pausedUnder).flatMap(Pause::resumeBeforeStop);
    }

    /** Makes it able to act on its stop signal. {@code lastCommands} are not cancelled by the stop. */
    void prepareToStop(Commands lastCommands) throws IOException {
        Settings settings = pausedUnder;
        freezer.close(settings != null);
        if (settings != null && resumeBeforeStop().isPresent()) {
            run(lastCommands, Keys.RESUME_COMMAND, settings, Keys.STOP_TIMEOUT);
        }
    }

    private static void run(
            Commands commands, Setting<Optional<Command>> which, Settings settings, Setting<Duration> limit)
            throws IOException {
        try {
            CheckCommand.Result result = commands.run(settings.get(which).orElseThrow(), settings.get(limit))
                    .join();
            if (!result.exitedWith(0)) {
                throw new IOException(which + " " + result.describe());
            }
        } catch (CancellationException e) {
            throw new IOException("it is being stopped", e);
        }
    }
}
