package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.wakeline.platform.instance.OutputLines;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.Durations;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/**
 * One run of a user's check, such as {@code ready-command}. Whatever it starts is killed when it exits, reaches its
 * time limit or is cancelled. Its output is not logged, since a check runs again and again.
 */
final class CheckCommand {
    static final int MAX_LINE_LENGTH = 200;

    /**
     * How a run ended.
     *
     * @param exitCode empty if it could not start, or was still running at its limit
     * @param ending such as "exits with code 2", to follow the setting's name
     * @param lastLine of its output, safe to log, or empty
     */
    record Result(OptionalInt exitCode, String ending, String lastLine) {
        boolean exitedWith(int code) {
            return exitCode.equals(OptionalInt.of(code));
        }

        /** POSIX gives 126 and 127 to a program that is not executable, or not found. */
        boolean unrunnable() {
            return ending.startsWith(CANNOT_RUN) || exitedWith(126) || exitedWith(127);
        }

        boolean timedOut() {
            return exitCode.isEmpty() && !unrunnable();
        }

        String describe() {
            return lastLine.isEmpty() ? ending : ending + ": " + lastLine;
        }
    }

    private static final String CANNOT_RUN = "cannot run: ";
    private static final long KILL_NANOS = SECONDS.toNanos(1);
    private static final long OUTPUT_MILLIS = 500;

    private final LaunchSettings launch;
    private final int port;
    private final ProcessTree tree;
    private final Executor threads;
    private final CountDownLatch outputEnded = new CountDownLatch(1);
    private volatile String lastLine = "";

    /** The tree must be this run's alone. */
    CheckCommand(LaunchSettings launch, int port, ProcessTree tree, Executor threads) {
        this.launch = launch;
        this.port = port;
        this.tree = tree;
        this.threads = threads;
    }

    /** Never blocks, and neither does cancelling the result, which kills the command. It never fails otherwise. */
    CompletableFuture<Result> start(Command command, Duration limit) {
        CompletableFuture<Result> result = new CompletableFuture<>();
        result.whenComplete((ended, cancelled) -> {
            if (cancelled != null) {
                threads.execute(tree::kill);
            }
        });
        threads.execute(() -> result.complete(run(command, limit)));
        return result;
    }

    private Result run(Command command, Duration limit) {
        try {
            Process process = tree.start(
                    launch.prepare(launch.checkedWords(command, port), port).redirectInput(new File("/dev/null")));
            threads.execute(() -> keepLastLine(process.getInputStream()));
            boolean exited = process.waitFor(limit.toNanos(), NANOSECONDS);
            if (tree.kill()) {
                tree.awaitGone(System.nanoTime() + KILL_NANOS);
            }
            // A process that escaped the tree may keep the pipe open.
            String line = outputEnded.await(OUTPUT_MILLIS, MILLISECONDS) ? lastLine : "";
            return exited
                    ? new Result(OptionalInt.of(process.exitValue()), "exits with code " + process.exitValue(), line)
                    : new Result(OptionalInt.empty(), "does not end within " + Durations.show(limit), line);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return abandon("Wakeline was interrupted");
        } catch (IOException | RuntimeException e) {
            return abandon(e.getMessage() == null ? e.toString() : e.getMessage());
        }
    }

    private Result abandon(String why) {
        tree.kill();
        return new Result(OptionalInt.empty(), CANNOT_RUN + why, "");
    }

    private void keepLastLine(InputStream output) {
        try (output) {
            OutputLines.read(output, line -> {
                if (!line.isBlank()) {
                    lastLine = shortened(line.strip());
                }
            });
        } catch (IOException ignored) {
            // The line read so far will do.
        } finally {
            outputEnded.countDown();
        }
    }

    private static String shortened(String line) {
        return line.codePointCount(0, line.length()) <= MAX_LINE_LENGTH
                ? line
                : line.substring(0, line.offsetByCodePoints(0, MAX_LINE_LENGTH)) + "...";
    }
}
