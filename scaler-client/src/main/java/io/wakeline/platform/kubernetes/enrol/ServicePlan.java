package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.app.PortRoute;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ServiceView;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What Wakeline does with one Service.
 *
 * @param routes by the name of the Service's port
 * @param targets the workloads that its selector matches
 * @param obstacle why a Service that is {@link Role#UNSEEN} or {@link Role#SKIPPED} is so
 */
public record ServicePlan(
        ServiceView service, Role role, Map<String, PortRoute> routes, List<ObjectRef> targets, String obstacle) {

    /** The first four have an EndpointSlice of Wakeline's. */
    public enum Role {
        /** It has the label and no selector. */
        LABELLED,
        /** It is taken over: Wakeline's key is in its selector, and the interceptors are its endpoints. */
        ENTRY,
        /** The interceptors are its endpoints only while it has no pods. */
        INTERNAL,
        /** It was one of the last two, and is being given back. */
        RELEASED,
        /** It should be an entry and cannot be, so what it selects stays awake. */
        UNSEEN,
        /** It should be internal and cannot be, so a connection to it wakes nothing. */
        SKIPPED
    }

    public ObjectRef ref() {
        return service.ref();
    }

    public boolean hasSlice() {
        return role != Role.UNSEEN && role != Role.SKIPPED;
    }

    /** Whether its targets may sleep only once its slice lists the interceptors. */
    public boolean holdsConnections() {
        return role == Role.ENTRY || role == Role.INTERNAL;
    }

    /** Why traffic that should keep its targets awake may be passing Wakeline by. */
    public Optional<String> unseen() {
        String subject = "the Service " + ref().name();
        if (role == Role.UNSEEN) {
            return Optional.of(subject + " cannot be taken over");
        }
        return role == Role.ENTRY && !service.intercepted()
                ? Optional.of(subject + " is not taken over yet")
                : Optional.empty();
    }
}
