package io.wakeline.platform.docker;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.OutputLog;
import io.wakeline.settings.value.StopSignal;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/** What is known of a container from one start to its exit. Belongs to the platform's thread. */
final class ContainerRun {
    /** Why a run has ended. */
    enum Cause {
        OWN_STOP,
        OTHERS_STOP,
        COMPLETED,
        CRASH
    }

    /** {@code reason} completes "instance NAME ...". */
    record End(Cause cause, int exitCode, String reason) {}

    /** A container that has outlived another's stop signal by this long goes back into rotation. */
    private static final long SIGNAL_MILLIS = 15_000;

    private static final int TERMINATED = 128 + StopSignal.TERM.number();
    private static final int KILLED = 128 + StopSignal.KILL.number();

    final RunOutput output;
    /** Whether it was running before Wakeline asked for it. */
    final boolean startedByAnother;
    /** Why Wakeline stops it, if that is for a fault. */
    Optional<String> failure = Optional.empty();
    /** Whether its pause-command may have run since its resume-command last did. */
    boolean pausedByCommand;

    /** Whether its events may have been missed since it was last seen running. */
    boolean inGap;

    private final Instant startedAt;
    private final ExpiringFlag signalled;
    /** From the engine's event, since a restart policy can clear it before it is read. */
    private int reportedExitCode;

    private OptionalLong readySince = OptionalLong.empty();

    /** {@code signalled} is this run's own. */
    ContainerRun(Instant startedAt, RunOutput output, boolean startedByAnother, ExpiringFlag signalled) {
        this.startedAt = startedAt;
        this.output = output;
        this.startedByAnother = startedByAnother;
        this.signalled = signalled;
    }

    boolean goesOnIn(Container container) {
        return container.isUp() && container.startedAt().equals(startedAt);
    }

    /** Whether something has just sent it a stop signal. */
    boolean signalled() {
        return signalled.isSet();
    }

    /** Podman sends "stop" at the signal, and no "kill". */
    void onEvent(Container container, String action, JsonObject attributes, Instant at) {
        if (at.isBefore(startedAt)) {
            return;
        }
        if (action.equals("die") && attributes.getString("exitCode", "").matches("\\d{1,3}")) {
            reportedExitCode = Integer.parseInt(attributes.getString("exitCode"));
        } else if (action.equals("stop")
                || (action.equals("kill") && container.isStoppedBy(attributes.getString("signal", "9")))) {
            signalled.setFor(SIGNAL_MILLIS);
        }
    }

    /** Says why it has ended, and closes its output. {@code stopping} says that Wakeline was stopping it. */
    End end(Container container, boolean stopping, boolean removed, boolean runsOnce) {
        int code =
                container.startedAt().equals(startedAt) && !container.isUp() ? container.exitCode() : reportedExitCode;
        boolean asByStop = code == 0 || code == TERMINATED || (inGap && code == KILLED && !container.outOfMemory());
        End end;
        if (stopping) {
            end = new End(Cause.OWN_STOP, code, failure.orElse("stopped"));
        } else if (runsOnce && code == 0 && !removed && !signalled()) {
            end = new End(Cause.COMPLETED, code, "completed");
        } else if (removed || signalled() || (wasReady() && asByStop)) {
            end = new End(Cause.OTHERS_STOP, code, "was stopped by something else");
        } else {
            end = new End(
                    Cause.CRASH, code, "exited with code " + code + (container.outOfMemory() ? ", out of memory" : ""));
        }
        boolean faulty = end.cause() == Cause.CRASH || failure.isPresent();
        output.close(
                !faulty
                        ? OutputLog.Ending.STOPPED
                        : wasReady() ? OutputLog.Ending.CRASHED : OutputLog.Ending.FAILED_TO_START,
                end.reason());
        signalled.clear();
        return end;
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
