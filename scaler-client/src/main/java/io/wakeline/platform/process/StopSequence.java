package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.wakeline.settings.value.Durations;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One stop of one instance: the stop command or else the stop signal, SIGTERM for what that leaves, and SIGKILL. */
final class StopSequence {
    /** Starts the stop command, as a member of the tree. */
    interface StopCommand {
        Process start() throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(StopSequence.class);
    private static final Duration KILL_TIMEOUT = Duration.ofSeconds(5);

    private final String name;
    private final ProcessTree tree;
    private final Process root;
    private final StopSettings settings;
    private final StopCommand stopCommand;
    private final long deadline;

    StopSequence(String name, ProcessTree tree, Process root, StopSettings settings, StopCommand stopCommand) {
        this.name = name;
        this.tree = tree;
        this.root = root;
        this.settings = settings;
        this.stopCommand = stopCommand;
        this.deadline = System.nanoTime() + settings.timeout().toNanos();
    }

    /** Returns when the processes are gone. */
    void run(boolean wasReady) throws InterruptedException {
        if (!tree.killed() && (settings.command().isEmpty() || !stopByCommand(wasReady))) {
            stopBySignal();
        }
        if (!tree.killed() && tree.awaitGone(deadline)) {
            return;
        }
        if (!tree.killed()) {
            LOG.warn("[{}] still running after {}; sending SIGKILL", name, Durations.show(settings.timeout()));
        }
        tree.kill();
        if (!tree.awaitGone(System.nanoTime() + KILL_TIMEOUT.toNanos())) {
            LOG.error("[{}] a process survives SIGKILL: it is another user's, or stuck in the kernel", name);
        }
    }

    private void stopBySignal() throws InterruptedException {
        StopSignalDelivery delivery = new StopSignalDelivery(tree, settings.signal());
        delivery.send(root);
        // A wrapper that swallows the signal looks just like a server that is slow to stop its children.
        if (!delivery.awaitExit(deadline - timeLeft() / 2) && delivery.terminateOthers()) {
            LOG.warn(
                    "[{}] the command has had SIG{} for half of stop-timeout; sending SIGTERM to the other processes",
                    name,
                    settings.signal());
        }
        if (delivery.awaitExit(deadline) && !tree.killed()) {
            tree.terminate();
        }
    }

    /** Returns false if the stop command failed, so that the signal must do its job. */
    private boolean stopByCommand(boolean wasReady) throws InterruptedException {
        boolean starting = !wasReady && root.isAlive();
        if (!runStopCommand()) {
            return false;
        }
        // A "docker compose up -d" that was still pulling has started the app after the stop command found nothing.
        boolean startedLate = starting && root.waitFor(timeLeft(), NANOSECONDS) && root.exitValue() == 0;
        return !startedLate || runStopCommand();
    }

    private boolean runStopCommand() throws InterruptedException {
        try {
            Process process = stopCommand.start();
            if (!process.waitFor(timeLeft(), NANOSECONDS) || process.exitValue() == 0) {
                return true;
            }
            LOG.warn("[{}] stop-command exited with code {}", name, process.exitValue());
        } catch (IOException e) {
            LOG.warn("[{}] cannot run stop-command: {}", name, e.getMessage());
        }
        return false;
    }

    private long timeLeft() {
        return deadline - System.nanoTime();
    }
}
