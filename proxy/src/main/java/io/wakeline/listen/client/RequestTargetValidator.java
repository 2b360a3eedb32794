package io.wakeline.listen.client;

import io.netty.handler.codec.http.HttpMethod;

/** What a request's target and authority may hold, on every protocol. */
public final class RequestTargetValidator {
    /** Besides letters and digits (RFC 3986, 3.2.2). */
    private static final String AUTHORITY_MARKS = ".:-_[]%~!$&'()*+;=";

    private RequestTargetValidator() {}

    public static void checkTarget(HttpMethod method, String target) throws MalformedRequest {
        if (method.equals(HttpMethod.CONNECT)) {
            throw new MalformedRequest(501, "CONNECT is not supported");
        }
        if (!target.startsWith("/") && !(target.equals("*") && method.equals(HttpMethod.OPTIONS))) {
            throw new MalformedRequest(400, "the target is not a path");
        }
        for (int i = 0; i < target.length(); i++) {
            if (target.charAt(i) <= ' ' || target.charAt(i) == 0x7f) {
                throw new MalformedRequest(400, "the target has a space or a control character");
            }
        }
    }

    public static void checkAuthority(String authority) throws MalformedRequest {
        for (int i = 0; i < authority.length(); i++) {
            char c = authority.charAt(i);
            boolean plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z');
            if (!plain && AUTHORITY_MARKS.indexOf(c) < 0) {
                throw new MalformedRequest(400, "the host is not a valid name or address");
            }
        }
    }
}
