package io.wakeline.route;

/**
 * The route that a request takes. Each is made once, with its table.
 *
 * @param prefix the one of the route's paths that matched, normalised
 */
public record RouteMatch<T>(String prefix, T target) {}
