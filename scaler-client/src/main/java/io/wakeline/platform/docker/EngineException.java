package io.wakeline.platform.docker;

import io.wakeline.problem.PrintableText;
import io.wakeline.settings.value.ErrorMessages;

/** The engine has answered a call with an error. Any other failure leaves the call's fate unknown. */
final class EngineException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int LONGEST_MESSAGE = 400;

    private final int status;

    EngineException(int status, String message) {
        super(PrintableText.of(ErrorMessages.shorten(message.strip(), LONGEST_MESSAGE)));
        this.status = status;
    }

    static boolean isNotFound(Throwable failure) {
        return failure instanceof EngineException refusal && refusal.status == 404;
    }

    /** As when a container is being removed. */
    static boolean isConflict(Throwable failure) {
        return failure instanceof EngineException refusal && refusal.status == 409;
    }
}
