package io.wakeline.exchange.head;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.TE;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Locale;
import java.util.Set;

/**
 * The fields of one message that are for its connection alone, and stop here (RFC 9110, 7.6.1).
 *
 * @param named those that {@code Connection} names, in lower case
 */
record HopByHopHeaders(Set<String> named) {
    private static final AsciiString KEEP_ALIVE = AsciiString.cached("keep-alive");
    private static final AsciiString[] ALWAYS = {
        CONNECTION, KEEP_ALIVE, AsciiString.cached("proxy-connection"), TE, TRANSFER_ENCODING, UPGRADE
    };
    private static final HopByHopHeaders USUAL = new HopByHopHeaders(Set.of());

    static HopByHopHeaders of(HttpHeaders headers) {
        Set<String> named = null;
        for (Iterator<? extends CharSequence> values = headers.valueCharSequenceIterator(CONNECTION);
                values.hasNext(); ) {
            CharSequence value = values.next();
            if (!KEEP_ALIVE.contentEqualsIgnoreCase(value)) {
                named = named == null ? new HashSet<>() : named;
                for (String name : value.toString().split(",", -1)) {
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
