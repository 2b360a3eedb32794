package io.wakeline.exchange.head;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.TE;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The fields of one message that are for its connection alone, and stop here (RFC 9110, 7.6.1).
 *
 * @param named those that {@code Connection} names, in lower case
 */
record HopByHopHeaders(Set<String> named) {
    private static final AsciiString KEEP_ALIVE = AsciiString.cached("keep-alive");
    static final AsciiString[] ALWAYS = {
        CONNECTION, KEEP_ALIVE, AsciiString.cached("proxy-connection"), TE, TRANSFER_ENCODING, UPGRADE
    };
    private static final HopByHopHeaders USUAL = new HopByHopHeaders(Set.of());

    private static final HopByHopHeaders CLOSING = new HopByHopHeaders(Set.of("close"));

    static HopByHopHeaders of(HttpHeaders headers) {
        if (!headers.contains(CONNECTION)) {
            return USUAL;
        }
        List<String> values = headers.getAll(CONNECTION);
        if (values.size() == 1 && values.get(0).equals("close")) {
            return CLOSING;
        }
        Set<String> named = null;
        for (String value : values) {
            if (!value.equalsIgnoreCase("keep-alive")) {
                named = named == null ? new HashSet<>() : named;
                for (String name : value.split(",", -1)) {
                    named.add(name.strip().toLowerCase(Locale.ROOT));
                }
            }
        }
        if (named == null) {
            return USUAL;
        }
        named.remove("content-length"); // Without it, a body would reach the next hop as a message of its own.
        named.remove("host");
        return new HopByHopHeaders(named);
    }

    /** Whether {@code Connection} names no field but {@code close}. */
    boolean isUsual() {
        return named.isEmpty() || named.equals(CLOSING.named);
    }

    boolean includes(CharSequence name) {
        for (AsciiString always : ALWAYS) {
            if (always.contentEqualsIgnoreCase(name)) {
                return true;
            }
        }
        return !named.isEmpty() && named.contains(name.toString().toLowerCase(Locale.ROOT));
    }

    void removeFrom(HttpHeaders headers) {
        for (AsciiString name : ALWAYS) {
            headers.remove(name);
        }
        if (!named.isEmpty()) {
            named.forEach(headers::remove);
        }
    }
}
