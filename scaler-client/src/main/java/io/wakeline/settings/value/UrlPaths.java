package io.wakeline.settings.value;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;

/**
 * The one spelling in which paths are compared, so that no other spelling of {@code /admin} gets past its route.
 *
 * <p>Escapes are decoded once, and never into structure: {@code %2F} stays inside its segment (RFC 3986, 2.2) and
 * {@code %252e} is not a dot. Parameters go before dot segments are resolved, because servlet containers read
 * {@code /a/..;/b} as {@code /b}. Letter case is kept.
 */
public final class UrlPaths {
    // These would mean something else unescaped; the comma separates the items of a setting.
    private static final String ALWAYS_ESCAPED = "/%;?#\\,";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private UrlPaths() {}

    /** The length of a target's path if it is normal already, but for a final slash; otherwise -1. */
    public static int plainLength(String target) {
        if (!target.startsWith("/")) {
            return -1;
        }
        for (int i = 1; i < target.length(); i++) {
            char c = target.charAt(i);
            if (c == '?') {
                return i;
            }
            boolean odd = (c == '/' || c == '.') ? target.charAt(i - 1) == '/' : needsEscape(c);
            if (odd) {
                return -1;
            }
        }
        return target.length();
    }

    /** The normal path of a target that has one char for each byte. Only the root ends in a slash. */
    public static String normalise(String target) {
        if (!target.startsWith("/")) {
            return "/";
        }
        Deque<String> segments = new ArrayDeque<>();
        for (String written : before('#', before('?', target)).split("/", -1)) {
            String segment = respell(before(';', written));
            if (segment.equals("..")) {
                segments.pollLast();
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return "/" + String.join("/", segments);
    }

    /**
     * A target without the prefix that its normal path starts with, which is normal too and not the root.
     *
     * <p>The result is spelled as it was sent, from the first segment after the prefix that normalising keeps. So no later
     * {@code ..} climbs above it, and no empty segment makes it {@code //host}, even once the app has resolved the dots.
     */
    public static String withoutPrefix(String target, String prefix) {
        String path = before('#', before('?', target));
        long prefixDepth = prefix.chars().filter(c -> c == '/').count();
        int rest = path.length();
        int depth = 0;
        int start = 1;
        while (start <= path.length()) {
            int slash = path.indexOf('/', start);
            int end = slash < 0 ? path.length() : slash;
            String segment = respell(before(';', path.substring(start, end)));
            if (segment.equals("..")) {
                depth = Math.max(0, depth - 1);
                rest = depth <= prefixDepth ? path.length() : rest;
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                depth++;
                rest = depth == prefixDepth + 1 ? start : rest;
            } else if (segment.isEmpty() && slash < 0 && depth == prefixDepth) {
                rest = start; // The parameters of the app's root, as in /api/;jsessionid=1.
            }
            start = end + 1;
        }
        // Browsers read /\host as //host, should the app redirect to its own path.
        return target.startsWith("\\", rest) ? "/%5C" + target.substring(rest + 1) : "/" + target.substring(rest);
    }

    private static String respell(String segment) {
        StringBuilder normal = new StringBuilder(segment.length());
        int at = 0;
        while (at < segment.length()) {
            boolean escaped = isEscape(segment, at);
            char c = escaped ? (char) HexFormat.fromHexDigits(segment, at + 1, at + 3) : segment.charAt(at);
            if (needsEscape(c)) {
                HEX.toHexDigits(normal.append('%'), (byte) c);
            } else {
                normal.append(c);
            }
            at += escaped ? 3 : 1;
        }
        return normal.toString();
    }

    private static boolean isEscape(String text, int at) {
        return text.charAt(at) == '%'
                && at + 2 < text.length()
                && HexFormat.isHexDigit(text.charAt(at + 1))
                && HexFormat.isHexDigit(text.charAt(at + 2));
    }

    private static boolean needsEscape(char c) {
        return c <= ' ' || c > '~' || (c < 'a' && ALWAYS_ESCAPED.indexOf(c) >= 0);
    }

    private static String before(char mark, String text) {
        int at = text.indexOf(mark);
        return at < 0 ? text : text.substring(0, at);
    }
}
