package io.wakeline.exchange.head;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.wakeline.net.NameFilter;
import java.util.List;

/** The fields in which a proxy tells an app about the client and its request. Only a trusted peer may send them. */
public final class ForwardingHeaderFilter {
    private static final String FAMILY = "x-forwarded-";
    private static final String[] OTHERS = {
        "forwarded",
        "forwarded-for",
        "x-forwarded",
        "x-real-ip",
        "client-ip",
        "x-client-ip",
        "true-client-ip",
        "x-cluster-client-ip",
        "cf-connecting-ip",
        "fastly-client-ip",
        "x-envoy-external-address",
        "x-original-forwarded-for",
        "x-original-host",
        "x-original-uri",
        "x-original-url",
        "x-rewrite-url",
        "x-script-name",
        "x-scheme",
        "x-url-scheme",
        "front-end-https"
    };

    static final NameFilter NAMES = NameFilter.NONE.withPrefix(FAMILY).with(OTHERS);

    private ForwardingHeaderFilter() {}

    public static boolean includes(CharSequence name) {
        if (name.isEmpty() || !NAMES.mayContain(name.charAt(0), name.length())) {
            return false;
        }
        if (name.length() > FAMILY.length() && startsWith(name, FAMILY)) {
            return true;
        }
        for (String other : OTHERS) {
            if (other.length() == name.length() && startsWith(name, other)) {
                return true;
            }
        }
        return false;
    }

    public static void removeFrom(HttpHeaders trailers) {
        if (!trailers.isEmpty()) {
            List.copyOf(trailers.names()).stream()
                    .filter(ForwardingHeaderFilter::includes)
                    .forEach(trailers::remove);
        }
    }

    /** CGI and its like read {@code X_Real_IP} as {@code X-Real-IP}, and some do so for any punctuation. */
    private static boolean startsWith(CharSequence name, String prefix) {
        for (int i = 0; i < prefix.length(); i++) {
            char wanted = prefix.charAt(i);
            char found = name.charAt(i);
            if (wanted == '-' ? Character.isLetterOrDigit(found) : AsciiString.toLowerCase(found) != wanted) {
                return false;
            }
        }
        return true;
    }
}
