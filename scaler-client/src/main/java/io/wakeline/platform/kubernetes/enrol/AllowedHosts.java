package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.settings.value.ErrorMessages;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The host names that each namespace may claim. */
public final class AllowedHosts {
    public static final AllowedHosts ANY = new AllowedHosts(List.of("*"));

    private static final Pattern FORM =
            Pattern.compile("\\*|(\\*\\.)?([a-z0-9_-]|\\{namespace})+(\\.([a-z0-9_-]|\\{namespace})+)*");

    private final List<String> patterns;

    private AllowedHosts(List<String> patterns) {
        this.patterns = patterns;
    }

    /** Reads comma-separated patterns. Throws with a message for the user. */
    public static AllowedHosts parse(String text) {
        List<String> patterns = Stream.of(text.toLowerCase(Locale.ROOT).split(",", -1))
                .map(String::strip)
                .filter(one -> !one.isEmpty())
                .toList();
        for (String pattern : patterns) {
            if (!FORM.matcher(pattern).matches()) {
                throw new IllegalArgumentException(
                        ErrorMessages.quote(pattern) + " is not a pattern such as *.{namespace}.example.com");
            }
        }
        return patterns.isEmpty() ? ANY : new AllowedHosts(patterns);
    }

    /** A wildcard host is allowed only if all that it matches is. */
    boolean allow(String namespace, String host) {
        return in(namespace)
                .anyMatch(pattern ->
                        pattern.startsWith("*") ? host.endsWith(pattern.substring(1)) : host.equals(pattern));
    }

    /** Throws if there are hosts and none is allowed, since leaving those out would leave no route. */
    void requireAny(String namespace, List<String> hosts) {
        if (!hosts.isEmpty() && hosts.stream().noneMatch(host -> allow(namespace, host))) {
            throw new IllegalArgumentException(refusal(namespace, hosts));
        }
    }

    String refusal(String namespace, List<String> hosts) {
        return String.join(", ", hosts) + (hosts.size() == 1 ? " is" : " are")
                + " not allowed here; this namespace may use " + in(namespace).collect(Collectors.joining(", "));
    }

    private Stream<String> in(String namespace) {
        return patterns.stream().map(pattern -> pattern.replace("{namespace}", namespace));
    }
}
