package io.wakeline.net.fastpath;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;

/** Counts one message's fields as they are parsed, because Netty repairs some ambiguous framing before we see it. */
final class HeaderCounter {
    private int fields;
    private int lengths;
    private int codings;

    void reset() {
        fields = 0;
        lengths = 0;
        codings = 0;
    }

    int fields() {
        return fields;
    }

    int codings() {
        return codings;
    }

    AsciiString count(AsciiString name) {
        if (++fields > HeadLimits.FIELDS) {
            throw new TooLongHttpHeaderException("more than " + HeadLimits.FIELDS + " fields");
        }
        if (HttpHeaderNames.CONTENT_LENGTH.contentEqualsIgnoreCase(name)) {
            lengths++;
        } else if (HttpHeaderNames.TRANSFER_ENCODING.contentEqualsIgnoreCase(name)) {
            codings++;
        }
        return name;
    }

    /** Of a request: RFC 9112, 6.1 and 6.3. */
    BodyFraming framing(HttpMessage head) {
        if (lengths + codings > 1 || (codings == 1 && head.protocolVersion().minorVersion() == 0)) {
            return BodyFraming.AMBIGUOUS;
        }
        if (codings == 0) {
            return lengths == 1 ? BodyFraming.LENGTH : BodyFraming.NONE;
        }
        String coding = head.headers().get(HttpHeaderNames.TRANSFER_ENCODING);
        return HttpHeaderValues.CHUNKED.contentEqualsIgnoreCase(coding)
                ? BodyFraming.CHUNKED
                : BodyFraming.UNKNOWN_CODING;
    }
}
