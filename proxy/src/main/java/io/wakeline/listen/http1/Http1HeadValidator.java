package io.wakeline.listen.http1;

import static io.netty.handler.codec.http.HttpHeaderNames.CONNECTION;
import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_LENGTH;
import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.UPGRADE;

import io.netty.channel.Channel;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.NetUtil;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.listen.client.MalformedRequest;
import io.wakeline.listen.client.RequestTargetValidator;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;
import io.wakeline.net.http1.Http1Reader;
import java.net.InetSocketAddress;
import java.util.Iterator;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks an HTTP/1 request's head, and brings it into the form that all protocols share. */
final class Http1HeadValidator {
    private static final Pattern ABSOLUTE = Pattern.compile("(?is)https?://([^/?#]+)(.*)");

    private Http1HeadValidator() {}

    static RequestHead check(HttpRequest head, Http1Reader reader, Channel channel) throws MalformedRequest {
        checkParsed(head.decoderResult());
        HttpHeaders headers = head.headers();
        long length = length(reader.framing(), headers);
        String authority = host(head);
        String target = head.uri();
        Matcher absolute = target.startsWith("/") ? null : ABSOLUTE.matcher(target);
        if (absolute != null && absolute.matches()) {
            // The target's host wins over the field's (RFC 9112, 3.2.2).
            authority = absolute.group(1);
            target = originForm(head.method(), absolute.group(2));
            RequestTargetValidator.checkAuthority(authority);
            headers.set("Host", authority);
        } else if (authority.isEmpty() && !headers.contains(HOST)) {
            // HTTP/1.1 needs one, and RFC 9112, 3.3 falls back on the address that the client dialled.
            headers.set("Host", NetUtil.toSocketAddressString((InetSocketAddress) channel.localAddress()));
        }
        RequestTargetValidator.checkTarget(head.method(), target);
        // The parser keeps room for the longest line until the body has ended.
        int size = (length == 0 ? 1 : 2) * reader.headBytes() + HeadLimits.FIELD_OVERHEAD_BYTES * headers.size();
        // A switch may come before the body has ended. Its rest then passes as bytes, which chunks could not.
        String upgrade = length == RequestHead.UNKNOWN_LENGTH ? null : upgrade(head);
        return new RequestHead(head.method(), target, authority, headers, length, upgrade, size);
    }

    /** RFC 9112, 3.2.1 and 3.2.4. */
    private static String originForm(HttpMethod method, String afterAuthority) {
        if (afterAuthority.isEmpty() && method.equals(HttpMethod.OPTIONS)) {
            return "*";
        }
        return afterAuthority.startsWith("/") ? afterAuthority : "/" + afterAuthority;
    }

    private static void checkParsed(DecoderResult result) throws MalformedRequest {
        if (result.isSuccess()) {
            return;
        }
        if (result.cause() instanceof TooLongHttpLineException) {
            throw MalformedRequest.lineTooLong();
        }
        if (result.cause() instanceof TooLongHttpHeaderException) {
            throw MalformedRequest.headersTooLarge();
        }
        throw new MalformedRequest(400, "the request line or a header is malformed or ambiguous");
    }

    private static long length(BodyFraming framing, HttpHeaders headers) throws MalformedRequest {
        return switch (framing) {
            case NONE -> 0;
            case LENGTH -> Long.parseLong(headers.get(CONTENT_LENGTH));
            case CHUNKED -> RequestHead.UNKNOWN_LENGTH;
            case AMBIGUOUS -> throw new MalformedRequest(400, "the length of the body is ambiguous");
            case UNKNOWN_CODING -> throw new MalformedRequest(501, "the only transfer coding supported is chunked");
        };
    }

    private static String host(HttpRequest head) throws MalformedRequest {
        Iterator<String> hosts = head.headers().valueStringIterator(HOST);
        boolean present = hosts.hasNext();
        String host = present ? hosts.next() : "";
        if (hosts.hasNext() || (!present && head.protocolVersion().minorVersion() > 0)) {
            throw new MalformedRequest(400, "a request needs exactly one Host");
        }
        RequestTargetValidator.checkAuthority(host);
        return host;
    }

    /** A tunnel to HTTP/2 would carry requests past routing and counting, so that offer is ignored. */
    private static @Nullable String upgrade(HttpRequest head) {
        HttpHeaders headers = head.headers();
        if (!headers.contains(UPGRADE)
                || head.protocolVersion().minorVersion() == 0
                || !headers.containsValue(CONNECTION, UPGRADE, true)) {
            return null;
        }
        String offered = String.join(", ", headers.getAll(UPGRADE));
        return offered.isEmpty() || offered.toLowerCase(Locale.ROOT).contains("h2c") ? null : offered;
    }
}
