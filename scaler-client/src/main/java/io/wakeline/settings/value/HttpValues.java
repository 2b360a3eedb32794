package io.wakeline.settings.value;

import static io.wakeline.settings.value.ErrorMessages.refuse;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.IDN;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Checks hosts, paths and headers as users write them, and gives each the spelling that requests are compared in. */
public final class HttpValues {
    private static final Pattern PORT = Pattern.compile(":\\d{1,5}$");
    private static final String LABEL = "[a-z0-9_-]{1,63}";
    private static final Pattern PLAIN_HOST = Pattern.compile(LABEL + "(?:\\." + LABEL + ")*+");
    private static final Pattern TOKEN = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]+");
    private static final int LONGEST_HOST = 253;

    /** With a port, and accents as characters of their own. Putting those in order takes the square of their number. */
    private static final int LONGEST_SPELLING = 4 * LONGEST_HOST;

    private HttpValues() {}

    public static String host(String written) {
        if (isPlainHost(written)) {
            return written;
        }
        if (written.contains("/")) {
            throw refuse(written, "is not a host name; leave out the scheme and the path");
        }
        if (written.length() > LONGEST_SPELLING) {
            throw refuse(written, "is not a host name; one has at most " + LONGEST_HOST + " characters");
        }
        String host = PORT.matcher(written.toLowerCase(Locale.ROOT)).replaceFirst("");
        if (host.equals("*") || isIpv6Literal(host)) {
            return host;
        }
        String star = host.startsWith("*.") ? "*." : "";
        String name = ascii(host.substring(star.length())).replaceFirst("\\.$", "");
        if (!isPlainHost(name)) {
            throw refuse(written, "is not a host name; write it like app.example.com, *.example.com, * or [::1]");
        }
        return star + name;
    }

    private static boolean isPlainHost(String name) {
        return name.length() <= LONGEST_HOST && PLAIN_HOST.matcher(name).matches();
    }

    /** The first of these hosts that is no wildcard. */
    public static Optional<String> firstExactHost(List<String> hosts) {
        return hosts.stream().filter(host -> !host.startsWith("*")).findFirst();
    }

    // Clients send an international name in its ASCII form. One that has none is left for the caller to refuse.
    private static String ascii(String name) {
        try {
            return IDN.toASCII(name);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            return name;
        }
    }

    private static boolean isIpv6Literal(String host) {
        try {
            return host.startsWith("[") && host.equals(new URI("http://" + host).getHost());
        } catch (URISyntaxException e) {
            return false;
        }
    }

    public static String prefix(String written) {
        requireRoot(written);
        if (written.contains("*")) {
            throw refuse(written, "has a *; a path is a prefix already, so /api matches all that is below it");
        }
        if (written.chars().anyMatch(c -> "?#;".indexOf(c) >= 0 || Character.isWhitespace(c))) {
            throw refuse(written, "is not a path prefix; it cannot hold ?, #, ; or a space (write that as %20)");
        }
        return UrlPaths.normalise(new String(written.getBytes(UTF_8), ISO_8859_1));
    }

    public static String showPrefix(String prefix) {
        return prefix.replace("*", "%2A");
    }

    /** A path, with or without a query, that goes into a request line as it is. */
    public static String target(String written) {
        requireRoot(written);
        if (written.chars().anyMatch(c -> c <= ' ' || c > '~' || c == '#')) {
            throw refuse(written, "cannot be sent as it is; percent-encode spaces, # and all that is not ASCII");
        }
        return written;
    }

    private static void requireRoot(String path) {
        if (!path.startsWith("/")) {
            throw refuse(path, "is not a path; it must start with /");
        }
    }

    public static HeaderMatch header(String written) {
        String[] parts = written.split("=", 2);
        String name = parts[0].strip();
        if (!TOKEN.matcher(name).matches()) {
            throw refuse(written, "is not a header match; write Name=value or Name");
        }
        Optional<String> value = parts.length == 1 ? Optional.empty() : Optional.of(parts[1].strip());
        if (value.orElse("").chars().anyMatch(c -> c < ' ' || c > '~')) {
            throw refuse(written, "has a value that is not printable ASCII");
        }
        return new HeaderMatch(name.toLowerCase(Locale.ROOT), value);
    }

    /** A part of a header's value, in lower case. */
    public static String fragment(String written) {
        if (written.isEmpty() || written.chars().anyMatch(c -> c < ' ' || c > '~')) {
            throw refuse(written, "is empty, or not printable ASCII");
        }
        return written.toLowerCase(Locale.ROOT);
    }

    public static String showHeader(HeaderMatch match) {
        return match.name() + match.value().map(value -> "=" + value).orElse("");
    }
}
