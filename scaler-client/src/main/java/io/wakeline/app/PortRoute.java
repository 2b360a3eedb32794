package io.wakeline.app;

import io.wakeline.settings.value.Protocol;
import java.util.Optional;

/**
 * Where a port of Wakeline's leads that belongs to one app, whatever the Host.
 *
 * @param port the instance's, as a number or a name; empty for its main port
 * @param implicit whether that number is only the Service's own, so that the main port will do if no such one is declared
 * @param protocol what the port itself says that it carries. {@code HTTP1} stands for HTTP of any kind
 */
public record PortRoute(AppId app, String port, boolean implicit, Optional<Protocol> protocol) {
    public static PortRoute toMainPort(AppId app) {
        return new PortRoute(app, "", false, Optional.empty());
    }
}
