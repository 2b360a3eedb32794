package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.wakeline.platform.process.CheckCommand.Result;
import io.wakeline.settings.value.Command;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;

/** The runs of one instance's {@code ready-command}: how long each may take, and the pause before the next. */
final class ReadyCommandRuns {
    // A run that hangs must not delay a wake for long, and a check that is merely slow must pass in the end.
    private static final Duration FIRST_LIMIT = Duration.ofSeconds(5);
    private static final Duration MAX_LIMIT = Duration.ofSeconds(80);
    private static final long MIN_PAUSE_MILLIS = 10;
    private static final long MAX_PAUSE_MILLIS = 1000;
    private static final long POLL_MILLIS = 100;

    private final BiFunction<Command, Duration, CompletableFuture<Result>> check;
    private Duration limit = FIRST_LIMIT;
    private long firstRun;
    private boolean hasRun;

    ReadyCommandRuns(BiFunction<Command, Duration, CompletableFuture<Result>> check) {
        this.check = check;
    }

    /** Runs it once. Kills it, and gives nothing, as soon as it is no longer wanted. */
    Optional<Result> run(Command command, BooleanSupplier wanted) throws InterruptedException {
        firstRun = hasRun ? firstRun : System.nanoTime();
        hasRun = true;
        CompletableFuture<Result> run = check.apply(command, limit);
        try {
            while (wanted.getAsBoolean()) {
                try {
                    Result result = run.get(POLL_MILLIS, MILLISECONDS);
                    if (result.timedOut() && limit.compareTo(MAX_LIMIT) < 0) {
                        limit = limit.multipliedBy(2);
                    }
                    return Optional.of(result);
                } catch (TimeoutException stillRunning) {
                    // Ask again whether it is wanted.
                }
            }
            return Optional.empty();
        } catch (CancellationException | ExecutionException instanceIsStopping) {
            return Optional.empty();
        } finally {
            run.cancel(false);
        }
    }

    /** A tenth of the wait so far: at most 60 runs in the first 10 s, and then one a second. */
    long pauseMillis() {
        long waited = NANOSECONDS.toMillis(System.nanoTime() - firstRun);
        return Math.max(MIN_PAUSE_MILLIS, Math.min(waited / 10, MAX_PAUSE_MILLIS));
    }
}
