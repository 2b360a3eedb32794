package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.settings.Settings;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * What else bears on an object's enrolment.
 *
 * @param hpa the name of an autoscaler that targets it
 */
public record EnrolmentContext(
        Settings defaults, AllowedHosts allowedHosts, NamespaceIndex index, Optional<String> hpa) {
    /** For an object that is alone in its namespace, but for these Services. */
    public EnrolmentContext(
            Settings defaults, AllowedHosts allowedHosts, Collection<ServiceView> services, Optional<String> hpa) {
        this(defaults, allowedHosts, new NamespaceIndex(defaults, List.of(), services), hpa);
    }
}
