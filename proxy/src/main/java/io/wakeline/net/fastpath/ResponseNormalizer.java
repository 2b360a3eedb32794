package io.wakeline.net.fastpath;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.TRANSFER_ENCODING;
import static io.netty.handler.codec.http.HttpHeaderValues.CHUNKED;
import static io.netty.handler.codec.http.HttpHeaderValues.CLOSE;
import static io.netty.handler.codec.http.HttpHeaderValues.IDENTITY;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.util.AsciiString;
import io.wakeline.net.BodyFraming;
import java.util.Iterator;
import java.util.Map;

/**
 * Brings the head of an app's response into strict form, as far as RFC 9112 lets a recipient. Requests get no such
 * help, because a proxy in front may have read them another way.
 */
final class ResponseNormalizer {
    /** The name under which indented lines before the first field are parsed, to be dropped (RFC 9112, 2.2). */
    static final AsciiString INDENTED = AsciiString.cached("wakeline-indented-line");

    private ResponseNormalizer() {}

    /** RFC 9112, 6.1 and 6.3. The parser has already made one length of several equal ones. */
    static BodyFraming frame(HttpMessage head, int codings) {
        HttpHeaders headers = head.headers();
        boolean length = headers.contains(CONTENT_LENGTH);
        if (codings == 0) {
            return length ? BodyFraming.LENGTH : BodyFraming.NONE;
        }
        if (codings > 1) {
            return BodyFraming.AMBIGUOUS;
        }
        String coding = headers.get(TRANSFER_ENCODING);
        boolean chunked = CHUNKED.contentEqualsIgnoreCase(coding);
        if (!chunked && !IDENTITY.contentEqualsIgnoreCase(coding)) {
            return BodyFraming.UNKNOWN_CODING;
        }
        if (!chunked || length || head.protocolVersion().minorVersion() == 0) {
            headers.remove(chunked ? CONTENT_LENGTH : TRANSFER_ENCODING);
            headers.add(CONNECTION, CLOSE); // The app may have meant its body to end elsewhere.
        }
        return chunked ? BodyFraming.CHUNKED : length ? BodyFraming.LENGTH : BodyFraming.NONE;
    }

    static void cleanFields(HttpHeaders headers) {
        headers.remove(INDENTED);
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = headers.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> field = all.next();
            field.setValue(clean(field.getValue().toString()));
        }
    }

    /** Control characters become spaces (RFC 9112, 2.2, and RFC 9110, 5.5). */
    static String clean(String text) {
        char[] cleaned = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if ((c < ' ' && c != '\t') || c == 0x7f) {
                cleaned = cleaned == null ? text.toCharArray() : cleaned;
                cleaned[i] = ' ';
            }
        }
        return cleaned == null ? text : new String(cleaned).trim();
    }
}
