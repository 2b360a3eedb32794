package io.wakeline.app;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;

/** The name that the certificates of an app's instances must have. */
public final class TlsName {
    private TlsName() {}

    /** {@code tls-name}, or the first exact host, or else what the app is called where it runs. */
    public static String of(AppId app, Settings settings) {
        return settings.get(Keys.TLS_NAME)
                .or(() -> settings.get(Keys.HOSTS).stream()
                        .filter(host -> !host.startsWith("*"))
                        .findFirst())
                .orElseGet(
                        () -> settings.has(Keys.COMMAND) ? "localhost" : app.name() + "." + app.namespace() + ".svc");
    }
}
