package io.wakeline.upstream;

import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrackedInstance.UnexpectedData;
import io.wakeline.net.http1.Http1Reader;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks what an instance sends when no response is due. The bytes may be a client's, so are never logged. */
final class UnexpectedBytesCheck {
    /** Enough to tell a status line. */
    private static final int SAMPLE_BYTES = 32;

    private static final Logger LOG = LoggerFactory.getLogger(UnexpectedBytesCheck.class);

    /** Some servers announce with this that they close an idle connection (RFC 9110, 15.5.9). */
    private static final Pattern IDLE_TIMEOUT = Pattern.compile("HTTP/1\\.[01] 408");

    private UnexpectedBytesCheck() {}

    /** Empty lines are harmless, since the parser skips them before an answer. Returns whether the bytes count. */
    static boolean check(TrackedInstance instance, Http1Reader reader) {
        String start = reader.peek(SAMPLE_BYTES).trim();
        boolean unexpected = !start.isEmpty() && !IDLE_TIMEOUT.matcher(start).lookingAt();
        if (unexpected) {
            mark(instance, start.startsWith("HTTP/") ? UnexpectedData.RESPONSE : UnexpectedData.BYTES);
        }
        return unexpected;
    }

    static boolean idleTimeout(Http1Reader reader) {
        return IDLE_TIMEOUT.matcher(reader.peek(SAMPLE_BYTES).trim()).lookingAt();
    }

    static void mark(TrackedInstance instance, UnexpectedData kind) {
        if (instance.recordUnexpected(kind)) {
            LOG.warn("{}: {}", instance.revision(), instance.unexpectedDataProblem());
        }
    }
}
