package io.wakeline.route;

import java.util.List;
import java.util.function.Supplier;

/** The route table that is in force. A class, not a lambda, so that the warm-up's is the same one. Thread-safe. */
public final class CurrentRoutes<T> implements Supplier<RouteTable<T>> {
    private volatile RouteTable<T> table = RouteTable.of(List.of());

    @Override
    public RouteTable<T> get() {
        return table;
    }

    public void set(RouteTable<T> next) {
        table = next;
    }
}
