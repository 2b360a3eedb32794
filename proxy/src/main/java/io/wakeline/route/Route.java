package io.wakeline.route;

import io.wakeline.app.AppId;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;

/**
 * An app's claim to the hosts, paths and headers in some settings.
 *
 * @param whole whether the target stands for the whole app, and not for one revision's preview
 * @param unchecked whether its hosts were granted by a release that let namespaces' hosts overlap
 * @param owner who has its hosts, so that others cannot have them too
 */
public record Route<T>(AppId app, Settings settings, T target, boolean whole, boolean unchecked, String owner) {
    public Route(AppId app, Settings settings, T target, boolean whole, boolean unchecked) {
        this(app, settings, target, whole, unchecked, app.namespace());
    }

    public Route(AppId app, Settings settings, T target) {
        this(app, settings, target, true, false);
    }

    /** What matters of a revision's settings to the routes of its {@code preview-hosts}. */
    public static Settings previews(Settings revision) {
        return Settings.DEFAULTS
                .with(Keys.HOSTS, revision.get(Keys.PREVIEW_HOSTS))
                .with(Keys.SHARE_HOSTS_WITH, revision.get(Keys.SHARE_HOSTS_WITH));
    }
}
