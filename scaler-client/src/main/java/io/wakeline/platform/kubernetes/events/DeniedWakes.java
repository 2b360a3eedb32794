package io.wakeline.platform.kubernetes.events;

import io.wakeline.platform.kubernetes.catalog.ObjectCache;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The objects whose last wake the API server refused, as an admission policy or a missing right does. Any interceptor
 * may be the one that tried, so each reports its own. Belongs to the scheduler.
 */
public final class DeniedWakes {
    private final EventWriter events;
    private final Map<ObjectRef, String> reasons = new HashMap<>();

    public DeniedWakes(EventWriter events) {
        this.events = events;
    }

    public void add(ScaleTarget target, String message) {
        String reason = "it cannot be woken: " + message;
        if (!reason.equals(reasons.put(target.ref(), reason))) {
            events.emit(target.ref(), target.uid(), true, "CannotStart", reason);
        }
    }

    /** Forgets those that are awake or gone. */
    public void prune(ObjectCache cache) {
        reasons.keySet().removeIf(ref -> cache.target(ref).stream().noneMatch(target -> target.replicas() == 0));
    }

    public Optional<String> of(ObjectRef target) {
        return Optional.ofNullable(reasons.get(target));
    }
}
