package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Tells this leader's own scale-downs to zero from others', such as {@code kubectl scale}. The cluster
 * cannot: a zero that comes through {@code /scale} leaves no field manager behind.
 */
public final class OwnScaleDowns {
    /** The API server gives up on a request after a minute, unless it is told otherwise. */
    private static final long LATEST_WRITE_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** The version on which each of our writes was conditional. */
    private final Map<ObjectRef, Long> ours = new HashMap<>();

    /** The versions when our term began, on which the last leader's write may still land. */
    private final Map<ObjectRef, Long> inherited = new HashMap<>();

    private final Set<ObjectRef> seenAwake = new HashSet<>();
    private final Map<ObjectRef, Integer> unanswered = new HashMap<>();
    private OptionalLong leadingSince = OptionalLong.empty();

    /** Call it before the write is sent. */
    public void writing(ObjectRef ref, long version) {
        ours.put(ref, version);
    }

    /** Counts a write to zero as under way until the returned task is run. */
    public Runnable underWay(ObjectRef ref) {
        unanswered.merge(ref, 1, Integer::sum);
        return () -> unanswered.computeIfPresent(ref, (same, count) -> count == 1 ? null : count - 1);
    }

    public boolean isUnderWay(ObjectRef ref) {
        return unanswered.containsKey(ref);
    }

    /** From here on another leader may write. */
    public void leadershipLost() {
        seenAwake.clear();
        leadingSince = OptionalLong.empty();
    }

    /** For each object that was seen going to zero, whether someone else put it there. */
    public Map<ObjectRef, Boolean> byOthers(Collection<ScaleTarget> all, long now) {
        if (leadingSince.isEmpty()) {
            leadingSince = OptionalLong.of(now);
            all.forEach(target -> inherited.put(target.ref(), target.version()));
        } else if (now - leadingSince.getAsLong() > LATEST_WRITE_NANOS) {
            inherited.clear();
        }
        Set<ObjectRef> present = all.stream().map(ScaleTarget::ref).collect(Collectors.toSet());
        ours.keySet().retainAll(present);
        seenAwake.retainAll(present);
        Map<ObjectRef, Boolean> known = new HashMap<>();
        for (ScaleTarget target : all) {
            ObjectRef ref = target.ref();
            if (target.replicas() > 0) {
                if (!Objects.equals(inherited.get(ref), target.version())) {
                    seenAwake.add(ref);
                }
                ours.computeIfPresent(ref, (same, version) -> target.version() > version ? null : version);
            } else if (ours.containsKey(ref) || seenAwake.contains(ref)) {
                known.put(ref, !ours.containsKey(ref));
            }
        }
        return known;
    }
}
