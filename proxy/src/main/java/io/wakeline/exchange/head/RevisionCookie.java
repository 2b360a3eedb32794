package io.wakeline.exchange.head;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrafficSplit;
import org.jspecify.annotations.Nullable;

/** The cookie that keeps a client on a revision. Its value is the revision's name, and is only ever compared. */
public final class RevisionCookie {
    private RevisionCookie() {}

    /** The first value of the cookie, or null. */
    public static @Nullable String read(HttpHeaders request, String name) {
        for (String line : request.getAll(HttpHeaderNames.COOKIE)) {
            for (String pair : line.split(";", -1)) {
                String cookie = pair.strip();
                if (cookie.startsWith(name) && cookie.startsWith("=", name.length())) {
                    return cookie.substring(name.length() + 1);
                }
            }
        }
        return null;
    }

    public static void write(
            @Nullable TrafficSplit split, RevisionQueue served, OutboundHead outbound, HttpHeaders response) {
        String name = split == null ? null : split.stickyCookie();
        String revision = served.id().name();
        if (name != null && !revision.equals(read(outbound.request().headers(), name))) {
            String secure = outbound.secure() ? "; Secure" : "";
            response.add("Set-Cookie", name + "=" + revision + "; Path=/; HttpOnly; SameSite=Lax" + secure);
        }
    }
}
