package io.wakeline.tools.simulate;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The requests of a log, in which those of several apps are mixed. */
final class RequestsByApp {
    private final Map<String, AppRequests> apps = new LinkedHashMap<>();
    private long lastEnd = Long.MIN_VALUE;

    void add(String app, long begin, long end) {
        apps.computeIfAbsent(app, first -> new AppRequests()).add(begin, end);
        lastEnd = Math.max(lastEnd, end);
    }

    boolean isEmpty() {
        return apps.isEmpty();
    }

    void forEach(Consumer<AppRequests> replay) {
        for (AppRequests calls : apps.values()) {
            calls.lastEndOfAnyApp = lastEnd;
            replay.accept(calls.sorted());
        }
    }
}
