package io.wakeline.exchange.head;

import static io.netty.handler.codec.http.HttpHeaderNames.HOST;
import static io.netty.handler.codec.http.HttpHeaderNames.TE;
import static io.netty.handler.codec.http.HttpHeaderValues.TRAILERS;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.wakeline.net.NameFilter;
import io.wakeline.settings.value.UrlPaths;
import java.util.Iterator;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A request's head as its instance gets it, worked out while it is written. Belongs to the exchange's event loop. */
public final class OutboundHead {
    /** Copies the client's fields that pass. Any whose name {@code doubtful} cannot contain does. */
    public interface FieldCopier {
        void copy(NameFilter doubtful, BiPredicate<CharSequence, CharSequence> passes);
    }

    private static final AsciiString FORWARDED_FOR = AsciiString.cached("X-Forwarded-For");
    private static final AsciiString FORWARDED_PROTO = AsciiString.cached("X-Forwarded-Proto");
    private static final AsciiString FORWARDED_HOST = AsciiString.cached("X-Forwarded-Host");
    private static final AsciiString FORWARDED_PREFIX = AsciiString.cached("X-Forwarded-Prefix");

    private static final NameFilter USUALLY_DROPPED = ForwardingHeaderFilter.NAMES
            .with(HopByHopHeaders.ALWAYS)
            .with(HttpHeaderValues.CLOSE, HttpHeaderNames.AUTHORIZATION, HttpHeaderNames.PROXY_AUTHORIZATION);

    private final RequestHead request;
    private final ConnectionInfo origin;
    private final boolean authenticatesConnection;
    private final boolean fromHttp2;
    private @Nullable HttpHeaders overrides;
    private @Nullable String strippedPrefix;

    private long length;

    public OutboundHead(RequestHead request, ConnectionInfo origin, boolean fromHttp2) {
        this.fromHttp2 = fromHttp2;
        this.length = request.length();
        this.request = request;
        this.origin = origin;
        this.authenticatesConnection = ConnectionAuth.offered(request.headers());
    }

    public RequestHead request() {
        return request;
    }

    public ConnectionInfo origin() {
        return origin;
    }

    public boolean fromHttp2() {
        return fromHttp2;
    }

    /** Of the body. It may be known although the client did not state it. */
    public long length() {
        return length;
    }

    /** HTTP/2 clients often state no length where HTTP/1 clients would, and small servers take no chunks. */
    public boolean lacksLength() {
        return fromHttp2 && length == RequestHead.UNKNOWN_LENGTH;
    }

    public void length(long measured) {
        length = measured;
    }

    /** Sets the prefix that the next attempt leaves out of the path as it was sent, or null for none. */
    public void strip(@Nullable String prefix) {
        strippedPrefix = prefix;
    }

    /** The path and query. */
    public String target() {
        return strippedPrefix == null ? request.target() : UrlPaths.withoutPrefix(request.target(), strippedPrefix);
    }

    /** Whether its credentials authenticate the connection that carries them. */
    public boolean authenticatesConnection() {
        return authenticatesConnection;
    }

    /** Sends this field in place of any that the client gave that name. */
    public void set(String name, String value) {
        overrides = (overrides == null ? new DefaultHttpHeaders() : overrides).set(name, value);
    }

    /** The addresses that it has come by, as far as they are trusted. */
    public String client() {
        return forwardedFor(HopByHopHeaders.of(request.headers())).toString();
    }

    /** Whether the client used HTTPS, here or at a trusted proxy. */
    boolean secure() {
        return trusted(FORWARDED_PROTO, HopByHopHeaders.of(request.headers()))
                ? request.headers().contains(FORWARDED_PROTO, "https", true)
                : origin.scheme().contentEquals("https");
    }

    /** The one part of {@code TE} that is passed on, since gRPC servers insist on it. */
    public boolean offersTrailers() {
        return request.headers().contains(TE) && request.headers().containsValue(TE, TRAILERS, true);
    }

    /** Gives out the client's fields that pass, in their order, and then Wakeline's own. */
    public void fields(BiConsumer<CharSequence, CharSequence> out) {
        if (fromHttp2) {
            out.accept(HOST, request.authority()); // First, where HTTP/1 clients put it (RFC 9110, 7.2).
        }
        HopByHopHeaders hop = HopByHopHeaders.of(request.headers());
        HttpHeaders headers = request.headers();
        for (Iterator<Map.Entry<CharSequence, CharSequence>> all = headers.iteratorCharSequence(); all.hasNext(); ) {
            Map.Entry<CharSequence, CharSequence> field = all.next();
            if (passes(field.getKey(), field.getValue(), hop)) {
                out.accept(field.getKey(), field.getValue());
            }
        }
        ownFields(out, hop);
    }

    /** The same for an HTTP/1 client whose fields the caller copies itself. */
    public void fields(FieldCopier clients, BiConsumer<CharSequence, CharSequence> own) {
        HopByHopHeaders hop = HopByHopHeaders.of(request.headers());
        NameFilter doubtful = overrides == null && hop.isUsual() ? USUALLY_DROPPED : NameFilter.ALL;
        clients.copy(doubtful, (name, value) -> passes(name, value, hop));
        ownFields(own, hop);
    }

    private boolean passes(CharSequence name, CharSequence value, HopByHopHeaders hop) {
        return !hop.includes(name)
                && !replaced(name)
                && (authenticatesConnection || !ConnectionAuth.isCredentials(name, value));
    }

    private void ownFields(BiConsumer<CharSequence, CharSequence> out, HopByHopHeaders hop) {
        if (offersTrailers()) {
            out.accept(TE, TRAILERS);
        }
        out.accept(FORWARDED_FOR, forwardedFor(hop));
        if (!trusted(FORWARDED_PROTO, hop)) {
            out.accept(FORWARDED_PROTO, origin.scheme());
        }
        if (!trusted(FORWARDED_HOST, hop) && !request.authority().isEmpty()) {
            out.accept(FORWARDED_HOST, request.authority());
        }
        if (strippedPrefix != null) {
            out.accept(FORWARDED_PREFIX, outerPrefix(hop) + strippedPrefix);
        }
        if (overrides != null) {
            overrides.forEach(field -> out.accept(field.getKey(), field.getValue()));
        }
    }

    private boolean replaced(CharSequence name) {
        if (FORWARDED_FOR.contentEqualsIgnoreCase(name)
                || (fromHttp2 && HOST.contentEqualsIgnoreCase(name))
                || (strippedPrefix != null && FORWARDED_PREFIX.contentEqualsIgnoreCase(name))
                || (overrides != null && overrides.contains(name))) {
            return true;
        }
        return !origin.trusted() && ForwardingHeaderFilter.includes(name);
    }

    private boolean trusted(AsciiString name, HopByHopHeaders hop) {
        return origin.trusted() && request.headers().contains(name) && !hop.includes(name);
    }

    /** What trusted proxies have stripped, as one path, since most apps read only one. Some proxies send a list. */
    private String outerPrefix(HopByHopHeaders hop) {
        if (!trusted(FORWARDED_PREFIX, hop)) {
            return "";
        }
        StringBuilder path = new StringBuilder();
        for (String part :
                String.join(",", request.headers().getAll(FORWARDED_PREFIX)).split("[,/]", -1)) {
            if (!part.isBlank()) {
                path.append('/').append(part.strip());
            }
        }
        return path.toString();
    }

    private CharSequence forwardedFor(HopByHopHeaders hop) {
        return trusted(FORWARDED_FOR, hop)
                ? String.join(", ", request.headers().getAll(FORWARDED_FOR)) + ", " + origin.address()
                : origin.address();
    }
}
