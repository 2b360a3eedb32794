package io.wakeline.upstream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.wakeline.hold.TrackedInstance;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells from the first bytes of a plain connection that the instance wants TLS, and keeps its fault up to date. */
final class UnexpectedTlsCheck {
    static final String CAUSE = "the app speaks TLS, though its protocol is not https. Set protocol to https";

    private static final Logger LOG = LoggerFactory.getLogger(UnexpectedTlsCheck.class);

    /** An alert's record type, and the first byte of every version of TLS (RFC 8446, 5.1). */
    private static final int ALERT = 0x1503;

    private static final int STATUS_AT = "HTTP/1.1 ".length();
    private static final int STATUS_400 = '4' << 16 | '0' << 8 | '0';
    private static final int SAMPLE_BYTES = 1024;

    /** How Go and nginx answer plain HTTP on a TLS port. */
    private static final List<String> COMPLAINTS = List.of(
            "\r\n\r\nClient sent an HTTP request to an HTTPS server.",
            "<title>400 The plain HTTP request was sent to HTTPS port</title>");

    private UnexpectedTlsCheck() {}

    /** Consumes nothing. Returns whether the instance wants TLS. */
    static boolean check(TrackedInstance instance, ByteBuf first) {
        if (!isAlert(first) && !isComplaint(first)) {
            instance.fault().clear();
            return false;
        }
        if (instance.fault().record(CAUSE, () -> true)) {
            LOG.warn("{}: instance {}: {}", instance.revision(), instance.id(), CAUSE);
        }
        return true;
    }

    static boolean isAlert(ByteBuf first) {
        return first.readableBytes() >= 2 && first.getShort(first.readerIndex()) == ALERT;
    }

    private static boolean isComplaint(ByteBuf first) {
        if (first.readableBytes() < STATUS_AT + 3 || first.getMedium(first.readerIndex() + STATUS_AT) != STATUS_400) {
            return false;
        }
        String answer = first.toString(first.readerIndex(), Math.min(first.readableBytes(), SAMPLE_BYTES), ISO_8859_1);
        return COMPLAINTS.stream().anyMatch(answer::contains);
    }
}
