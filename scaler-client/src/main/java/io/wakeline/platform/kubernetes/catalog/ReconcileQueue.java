package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import java.util.LinkedHashMap;
import java.util.Map;

/** The objects that must be looked at again, in one queue for each namespace. The namespaces are served round robin. */
final class ReconcileQueue {
    /** For each object, whether it must also be enrolled again. */
    private final Map<String, Map<ObjectRef, Boolean>> queues = new LinkedHashMap<>();

    /** Gives the namespace a turn, even if none of its objects is added. */
    void add(String namespace) {
        queue(namespace);
    }

    void add(ObjectRef target, boolean enrolAgain) {
        queue(target.namespace()).merge(target, enrolAgain, Boolean::logicalOr);
    }

    private Map<ObjectRef, Boolean> queue(String namespace) {
        return queues.computeIfAbsent(namespace, first -> new LinkedHashMap<>());
    }

    boolean isEmpty() {
        return queues.isEmpty();
    }

    boolean has(String namespace) {
        return queues.containsKey(namespace);
    }

    /** The one whose turn it is. */
    String nextNamespace() {
        return queues.keySet().iterator().next();
    }

    /** Ends a namespace's turn with at most this many of its objects. If it has more, it goes to the back. */
    Map<ObjectRef, Boolean> take(String namespace, int most) {
        Map<ObjectRef, Boolean> queue = queue(namespace);
        Map<ObjectRef, Boolean> taken = new LinkedHashMap<>();
        queue.entrySet().stream().limit(most).forEach(one -> taken.put(one.getKey(), one.getValue()));
        taken.keySet().forEach(queue::remove);
        queues.remove(namespace);
        if (!queue.isEmpty()) {
            queues.put(namespace, queue);
        }
        return taken;
    }
}
