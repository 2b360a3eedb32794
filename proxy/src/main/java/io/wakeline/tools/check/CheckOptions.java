package io.wakeline.tools.check;

import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.platform.kubernetes.enrol.OperatorSettings;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.settings.Settings;
import java.util.List;

/**
 * What a check takes for granted about the installation.
 *
 * @param kinds further kinds of workload
 * @param asEnvironment whether a namespace with workloads counts as labelled
 * @param home the namespace of Wakeline's pods
 * @param name the installation's
 */
public record CheckOptions(
        Settings defaults,
        AllowedHosts allowedHosts,
        List<ResourceName> kinds,
        boolean asEnvironment,
        String home,
        String name) {
    /** The report says where it counts on the rights for environments. */
    OperatorSettings operator() {
        return new OperatorSettings(defaults, allowedHosts, true, kinds);
    }
}
