package io.wakeline.app;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.HttpValues;

/** The name that the certificates of an app's instances must have. */
public final class TlsName {
    private TlsName() {}

    /** {@code tls-name}, or the first exact host, or else what the app is called where it runs. */
    public static String of(AppId app, Settings settings) {
        return settings.get(Keys.TLS_NAME)
                .or(() -> HttpValues.firstExactHost(settings.get(Keys.HOSTS)))
                .orElseGet(
                        () -> settings.has(Keys.COMMAND) ? "localhost" : app.name() + "." + app.namespace() + ".svc");
    }
}
