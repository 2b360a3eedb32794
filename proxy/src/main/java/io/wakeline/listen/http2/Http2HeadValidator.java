package io.wakeline.listen.http2;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;

import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http2.Http2Headers;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.listen.client.MalformedRequest;
import io.wakeline.listen.client.RequestTargetValidator;
import io.wakeline.net.HeadLimits;
import io.wakeline.net.http2.Http2HeaderConverter;
import java.util.List;
import java.util.Objects;

/** Checks an HTTP/2 request's head, and brings it into the form that all protocols share. */
final class Http2HeadValidator {

    private Http2HeadValidator() {}

    /** Whether it breaks the protocol itself (RFC 9113, 8.3.1), which calls for a stream error and no answer. */
    static boolean malformed(Http2Headers head) {
        CharSequence method = head.method();
        return method == null
                || head.status() != null
                || (!HttpMethod.CONNECT.asciiName().contentEquals(method)
                        && (head.scheme() == null || head.path() == null));
    }

    static RequestHead check(Http2Headers head, boolean end) throws MalformedRequest {
        HttpHeaders headers;
        try {
            headers = Http2HeaderConverter.fromWire(head);
        } catch (TooLongHttpHeaderException e) {
            throw MalformedRequest.headersTooLarge();
        } catch (IllegalArgumentException e) {
            throw new MalformedRequest(400, String.valueOf(e.getMessage()));
        }
        if (head.method().length() == 0 || HttpHeaderValidationUtil.validateToken(head.method()) >= 0) {
            throw new MalformedRequest(400, "the method is not a token");
        }
        HttpMethod method = HttpMethod.valueOf(head.method().toString());
        String target = Objects.toString(head.path(), "");
        if (method.name().length() + target.length() > HeadLimits.LINE_BYTES) {
            throw MalformedRequest.lineTooLong();
        }
        RequestTargetValidator.checkTarget(method, target);
        String authority = authority(head, headers);
        // Netty has checked the length's form, and holds the DATA frames to it.
        String declared = headers.get(CONTENT_LENGTH);
        long length = declared != null ? Long.parseLong(declared) : end ? 0 : RequestHead.UNKNOWN_LENGTH;
        int size = target.length() + HeadLimits.memoryOf(head);
        return new RequestHead(method, target, authority, headers, length, null, size);
    }

    private static String authority(Http2Headers head, HttpHeaders headers) throws MalformedRequest {
        List<String> hosts = headers.contains(HOST) ? headers.getAll(HOST) : List.of();
        String authority = head.authority() != null ? head.authority().toString() : hosts.isEmpty() ? "" : hosts.get(0);
        if (authority.isEmpty()
                || hosts.size() > 1
                || (hosts.size() == 1 && !hosts.get(0).equalsIgnoreCase(authority))) {
            throw new MalformedRequest(400, "a request needs exactly one authority");
        }
        RequestTargetValidator.checkAuthority(authority);
        headers.set(HOST, authority);
        return authority;
    }
}
