package io.wakeline.app;

/**
 * A route that an app asks for. Where two collide, the lower rank keeps it.
 *
 * @param hostRank when its namespace first asked for the host
 * @param routeRank when the app first asked for this route
 * @param unchecked whether the host was granted by a release that let namespaces' hosts overlap
 */
public record RouteClaim(String host, String path, long hostRank, long routeRank, boolean unchecked) {}
