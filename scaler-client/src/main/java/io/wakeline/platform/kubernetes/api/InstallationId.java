package io.wakeline.platform.kubernetes.api;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import java.util.Map;

/**
 * Which installation this process belongs to.
 *
 * @param namespace where its Lease, stored state and interceptors are
 * @param name what those are named after; its pods carry it in {@link #INSTALLATION}
 * @param self this interceptor's pod, or any unique name outside a cluster
 */
public record InstallationId(String namespace, String name, String self) {
    public static final String INSTALLATION = "wakeline.io/installation";

    /** What its Pods, ConfigMaps and EndpointSlices carry. */
    public Map<String, String> labels() {
        return Map.of(INSTALLATION, name);
    }

    /** The query that lists those. */
    public String query() {
        return ApiClient.labelled(INSTALLATION + "=" + name);
    }

    /** The path of its Lease or its Deployment. */
    public String path(ObjectRef.Kind kind) {
        return new ObjectRef(kind, namespace, name).path();
    }
}
