package io.wakeline.route;

import io.wakeline.settings.value.HeaderMatch;

/** A request's headers, as far as routing needs them. */
@FunctionalInterface
public interface RequestHeaders {
    boolean has(HeaderMatch match);
}
