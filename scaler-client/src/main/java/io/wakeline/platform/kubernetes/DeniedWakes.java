package io.wakeline.platform.kubernetes;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The objects whose last wake the API server refused, as an admission policy or a missing right does. Any interceptor
 * may be the one that tried, so each tells of its own. Belongs to the scheduler.
 */
final class DeniedWakes {
    private final EventWriter events;
    private final Map<ObjectRef, String> reasons = new HashMap<>();

    DeniedWakes(EventWriter events) {
        this.events = events;
    }

    void add(ScaleTarget target, String complaint) {
        String reason = "it cannot be woken: " + complaint;
        if (!reason.equals(reasons.put(target.ref(), reason))) {
            events.happened(target.ref(), target.uid(), true, "CannotStart", reason);
        }
    }

    /** Forgets those that are awake or gone. */
    void tidy(ObjectCache cache) {
        reasons.keySet()
                .removeIf(ref -> cache.target(ref)
                        .filter(target -> target.replicas() == 0)
                        .isEmpty());
    }

    Optional<String> of(ObjectRef owner) {
        return Optional.ofNullable(reasons.get(owner));
    }
}
