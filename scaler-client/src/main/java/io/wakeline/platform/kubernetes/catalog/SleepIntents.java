package io.wakeline.platform.kubernetes.catalog;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The environments that the scaler is about to put to sleep. Belongs to the scheduler. */
public final class SleepIntents {
    /** The scaler says so again in each round. */
    private static final long LASTS_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Map<String, Long> toldAt = new LinkedHashMap<>();

    public void add(String namespace, long now) {
        toldAt.remove(namespace);
        toldAt.put(namespace, now);
        for (Iterator<Long> oldest = toldAt.values().iterator(); now - oldest.next() > LASTS_NANOS; ) {
            oldest.remove();
        }
    }

    public boolean has(String namespace, long now) {
        Long at = toldAt.get(namespace);
        return at != null && now - at <= LASTS_NANOS;
    }
}
