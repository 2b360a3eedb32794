package io.wakeline.exchange.head;

import static io.netty.handler.codec.http.HttpHeaderNames.AUTHORIZATION;
import static io.netty.handler.codec.http.HttpHeaderNames.PROXY_AUTHENTICATE;
import static io.netty.handler.codec.http.HttpHeaderNames.PROXY_AUTHORIZATION;
import static io.netty.handler.codec.http.HttpHeaderNames.WWW_AUTHENTICATE;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** Recognises NTLM, Negotiate and Kerberos, which authenticate a connection and not a request (RFC 4559, 6). */
public final class ConnectionAuth {
    private static final String[] SCHEMES = {"NTLM", "Negotiate", "Kerberos"};

    private ConnectionAuth() {}

    /** Looks at the first of each field. {@link OutboundHead} drops such credentials that come behind others. */
    static boolean offered(HttpHeaders request) {
        return schemeLength(request.get(AUTHORIZATION)) > 0 || schemeLength(request.get(PROXY_AUTHORIZATION)) > 0;
    }

    static boolean isCredentials(CharSequence name, CharSequence value) {
        return (AUTHORIZATION.contentEqualsIgnoreCase(name) || PROXY_AUTHORIZATION.contentEqualsIgnoreCase(name))
                && schemeLength(value) > 0;
    }

    /** Whether this is a step of a handshake. A scheme with no token only invites one, or ends one that failed. */
    public static boolean continues(HttpResponse head) {
        int code = head.status().code();
        if (code != 401 && code != 407) {
            return false;
        }
        for (String value : head.headers().getAll(code == 401 ? WWW_AUTHENTICATE : PROXY_AUTHENTICATE)) {
            for (String part : value.split(",", -1)) {
                String challenge = part.strip();
                int scheme = schemeLength(challenge);
                if (scheme > 0 && challenge.startsWith(" ", scheme)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static int schemeLength(@Nullable CharSequence value) {
        if (value != null) {
            for (String scheme : SCHEMES) {
                if (AsciiString.regionMatchesAscii(value, true, 0, scheme, 0, scheme.length())) {
                    return scheme.length();
                }
            }
        }
        return 0;
    }
}
