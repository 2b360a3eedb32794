package io.wakeline.platform;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A write that the platform has turned down for good, as a policy may. It has not landed, and never will. */
public final class WriteRefusedException extends RuntimeException {
    public WriteRefusedException(String why) {
        super(why);
    }

    /** Finds one among a failure's causes. */
    public static Optional<WriteRefusedException> in(@Nullable Throwable failure) {
        return failure == null || failure instanceof WriteRefusedException
                ? Optional.ofNullable((WriteRefusedException) failure)
                : in(failure.getCause());
    }
}
