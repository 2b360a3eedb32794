package io.wakeline.platform.docker;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** What is known of a container from one start to its exit. Belongs to the platform's thread. */
final class ContainerRun {
    final Instant startedAt;
    final RunOutput output;
    /** From the engine's event, since a restart policy can clear it before it is read. */
    OptionalInt exitCode = OptionalInt.empty();
    /** Why Wakeline stops it, if that is for a fault. */
    Optional<String> failure = Optional.empty();
    /** Whether something else has just sent it a stop signal. */
    boolean signalled;

    long signalTimer = -1;
    /** Whether its pause-command may have run since its resume-command last did. */
    boolean pausedByCommand;

    private OptionalLong readySince = OptionalLong.empty();

    ContainerRun(Instant startedAt, RunOutput output) {
        this.startedAt = startedAt;
        this.output = output;
    }

    void becameReady() {
        readySince = OptionalLong.of(readySince.orElse(System.nanoTime()));
    }

    boolean wasReady() {
        return readySince.isPresent();
    }

    Duration readyFor() {
        return wasReady() ? Duration.ofNanos(System.nanoTime() - readySince.getAsLong()) : Duration.ZERO;
    }
}
