package io.wakeline.route;

import java.util.List;
import java.util.function.Supplier;

/** The route table that is in force. Thread-safe. */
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
