package io.wakeline.hold;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.UrlPaths;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Which requests neither wake a revision nor keep it awake. */
public record IgnoredRequests(List<String> paths, List<String> userAgents) {
    static @Nullable IgnoredRequests of(Settings settings) {
        List<String> paths = settings.get(Keys.IGNORE_PATHS);
        List<String> userAgents = settings.get(Keys.IGNORE_USER_AGENTS);
        return paths.isEmpty() && userAgents.isEmpty() ? null : new IgnoredRequests(paths, userAgents);
    }

    /** Paths are compared as routes are: by whole segments, after normalising. */
    public boolean matches(String target, String userAgent) {
        String path = paths.isEmpty() ? "" : UrlPaths.normalise(target) + "/";
        String agent = userAgents.isEmpty() ? "" : userAgent.toLowerCase(Locale.ROOT);
        return paths.stream()
                        .anyMatch(prefix ->
                                prefix.equals("/") || (path.startsWith(prefix) && path.charAt(prefix.length()) == '/'))
                || userAgents.stream().anyMatch(agent::contains);
    }
}
