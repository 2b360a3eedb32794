package io.wakeline.platform.instance;

import java.util.OptionalInt;

/** Why an instance ended, or never began, while it was wanted. */
public record InstanceFailure(String reason, Kind kind, OptionalInt exitCode) {
    public InstanceFailure(String reason, Kind kind) {
        this(reason, kind, OptionalInt.empty());
    }

    /** Only after a crash can trying again help before somebody changes something. */
    public enum Kind {
        /** No process began. */
        UNSTARTED,
        /** A process began, but the command or the ready-command cannot be run. */
        UNRUNNABLE,
        CRASH
    }

    public static InstanceFailure cannotStart(Exception cause) {
        String why = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        return new InstanceFailure("cannot start: " + why, Kind.UNSTARTED);
    }

    public static InstanceFailure readyCommand(String result) {
        return new InstanceFailure("cannot start: ready-command " + result, Kind.UNRUNNABLE);
    }

    public static InstanceFailure crash(String reason) {
        return new InstanceFailure(reason, Kind.CRASH);
    }

    public static InstanceFailure stoppedListening(int port) {
        return crash("stopped listening on port " + port);
    }

    // POSIX gives 126 and 127 these meanings, and both sh and setsid follow it.
    public static InstanceFailure exit(int code, boolean wasReady) {
        if (!wasReady && code == 127) {
            return new InstanceFailure(
                    "cannot start: command not found (exit code 127)", Kind.UNRUNNABLE, OptionalInt.of(code));
        }
        if (!wasReady && code == 126) {
            return new InstanceFailure(
                    "cannot start: command not executable (exit code 126)", Kind.UNRUNNABLE, OptionalInt.of(code));
        }
        String hint = code == 0 && !wasReady ? " (a command that leaves the app running needs a stop-command)" : "";
        return new InstanceFailure("exited with code " + code + hint, Kind.CRASH, OptionalInt.of(code));
    }
}
