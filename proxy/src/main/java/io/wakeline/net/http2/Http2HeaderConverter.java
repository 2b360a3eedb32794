package io.wakeline.net.http2;

import static io.netty.handler.codec.http.HttpHeaderNames.COOKIE;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.util.AsciiString;
import io.wakeline.net.HeadLimits;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns HTTP/2 fields into the form that all protocols share, and back. */
public final class Http2HeaderConverter {
    private static final HttpHeadersFactory UNCHECKED =
            DefaultHttpHeadersFactory.headersFactory().withValidation(false);

    /** Forbidden in HTTP/2 (RFC 9113, 8.2.2), or carried by a pseudo-header. */
    private static final Set<AsciiString> NOT_ON_THE_WIRE = Stream.of(
                    "connection", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade", "host")
            .map(AsciiString::of)
            .collect(Collectors.toUnmodifiableSet());

    private Http2HeaderConverter() {}

    /**
     * The regular fields, with cookies joined (RFC 9113, 8.2.3).
     *
     * @throws TooLongHttpHeaderException past the limits
     * @throws IllegalArgumentException for a value that would break out of its line on HTTP/1
     */
    public static HttpHeaders fromWire(Http2Headers wire) {
        HttpHeaders headers = UNCHECKED.newHeaders();
        StringJoiner cookies = null;
        int bytes = 0;
        for (Map.Entry<CharSequence, CharSequence> field : wire) {
            CharSequence name = field.getKey();
            if (name.charAt(0) == ':') {
                continue;
            }
            if (HttpHeaderValidationUtil.validateValidHeaderValue(field.getValue()) >= 0) {
                throw new IllegalArgumentException("a field has a forbidden character");
            }
            bytes += name.length() + field.getValue().length() + 2;
            if (COOKIE.contentEquals(name)) {
                cookies = (cookies == null ? new StringJoiner("; ") : cookies).add(field.getValue());
            } else {
                headers.add(name, field.getValue());
            }
        }
        if (cookies != null) {
            headers.add(COOKIE, cookies.toString());
        }
        if (bytes > HeadLimits.HEADER_BYTES || headers.size() > HeadLimits.FIELDS) {
            throw new TooLongHttpHeaderException("the fields are too many or too large");
        }
        return headers;
    }

    /** The end of a body with these trailers, less those that would confuse HTTP/1 framing. Throws as the above. */
    public static LastHttpContent trailers(Http2Headers wire) {
        if (wire.iterator().hasNext() && wire.iterator().next().getKey().charAt(0) == ':') {
            throw new IllegalArgumentException("a trailer is a pseudo-header");
        }
        return new DefaultLastHttpContent(Unpooled.EMPTY_BUFFER, fromWire(wire).remove(HttpHeaderNames.CONTENT_LENGTH));
    }

    public static Http2Headers toWire(HttpHeaders headers) {
        Http2Headers wire = new DefaultHttp2Headers(false);
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = headers.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> field = all.next();
            add(wire, field.getKey(), field.getValue());
        }
        return wire;
    }

    /** Adds a field, unless HTTP/2 has no place for it. */
    public static void add(Http2Headers wire, CharSequence name, CharSequence value) {
        AsciiString lowerCase = AsciiString.of(name).toLowerCase();
        if (!NOT_ON_THE_WIRE.contains(lowerCase)) {
            wire.add(lowerCase, value);
        }
    }
}
