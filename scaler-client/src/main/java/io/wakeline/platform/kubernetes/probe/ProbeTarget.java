package io.wakeline.platform.kubernetes.probe;

import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ProbeView;
import io.wakeline.probe.Probe;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Where in a pod a probe's request goes.
 *
 * @param ownHost whether the probe's own Host header applies, which it does until a redirect names a host
 */
record ProbeTarget(boolean secure, int port, String path, boolean ownHost) {
    private static final Pattern UNSAFE = Pattern.compile("[^\\w.~:/?@!$&'()*+,;=%-]+|%(?!\\p{XDigit}{2})");

    static ProbeTarget first(ProbeView check) {
        return new ProbeTarget(check.kind() == ProbeView.Kind.HTTPS, check.port(), escaped(check.target()), true);
    }

    static String literal(InetAddress ip) {
        return ip instanceof Inet6Address ? "[" + ip.getHostAddress() + "]" : ip.getHostAddress();
    }

    /** Where a redirect leads, or nothing if that is outside the pod. Throws if it is no URL. */
    Optional<ProbeTarget> follow(InetAddress ip, String location) {
        URI written = URI.create(location.replace(" ", "%20"));
        // URI follows RFC 2396, where a query alone would drop the path's last segment.
        URI next = location.startsWith("?")
                ? URI.create("//pod" + path.split("\\?", 2)[0] + written)
                : URI.create("//pod" + path).resolve(written);
        String nextPath = (next.getRawPath().isEmpty() ? "/" : next.getRawPath())
                + (next.getRawQuery() == null ? "" : "?" + next.getRawQuery());
        if (written.getRawAuthority() == null) {
            return Optional.of(new ProbeTarget(secure, port, escaped(nextPath), ownHost));
        }
        if (!isPod(Objects.toString(written.getHost(), ""), ip)) {
            return Optional.empty();
        }
        boolean tls = written.getScheme() == null ? secure : written.getScheme().equalsIgnoreCase("https");
        int defaultPort = tls ? 443 : 80;
        return Optional.of(new ProbeTarget(
                tls, written.getPort() < 0 ? defaultPort : written.getPort(), escaped(nextPath), false));
    }

    private static boolean isPod(String host, InetAddress ip) {
        // Brackets mark a literal, which has many spellings and is never looked up.
        return host.startsWith("[") ? PodView.address(host).equals(Optional.of(ip)) : host.equals(ip.getHostAddress());
    }

    /** As it goes into a request line: with no fragment, and with escapes for what a URL may not hold. */
    private static String escaped(String target) {
        return Probe.escape(target.split("#", 2)[0], UNSAFE);
    }
}
