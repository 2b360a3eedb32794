package io.wakeline.upstream;

import io.wakeline.hold.TrackedInstance;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * In TLS 1.3 a client finishes its handshake first, so a server that wants a client certificate can say so only in place
 * of its first answer.
 */
final class LateRefusal {
    private static final String CAUSE =
            "the app wants a client certificate, and Wakeline has none. Make that optional in the app";

    private LateRefusal() {}

    /** Given what broke a connection before any answer, records and returns the cause if it is such a refusal. */
    static @Nullable String check(TrackedInstance instance, TlsTarget target, Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            // Only the text names the alert. Some servers, such as JDK 17, send bad_certificate for a missing one.
            if (cause instanceof SSLException
                    && String.valueOf(cause.getMessage())
                            .matches(".*fatal alert: (certificate_required|bad_certificate)")) {
                instance.fault().record(CAUSE, target::hasCurrentCas);
                return CAUSE;
            }
        }
        return null;
    }
}
