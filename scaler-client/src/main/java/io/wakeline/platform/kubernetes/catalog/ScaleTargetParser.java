package io.wakeline.platform.kubernetes.catalog;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentList;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetList;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.view.ObjectRef;

/** Reads the API server's replies about either kind of owner. */
public final class ScaleTargetParser {
    private ScaleTargetParser() {}

    public static HasMetadata one(ApiClient api, ObjectRef.Kind kind, ApiClient.Reply reply) {
        return kind == ObjectRef.Kind.STATEFUL_SET
                ? api.parse(reply, StatefulSet.class)
                : api.parse(reply, Deployment.class);
    }

    public static KubernetesResourceList<? extends HasMetadata> list(
            ApiClient api, ObjectRef.Kind kind, ApiClient.Reply reply) {
        return kind == ObjectRef.Kind.STATEFUL_SET
                ? api.parse(reply, StatefulSetList.class)
                : api.parse(reply, DeploymentList.class);
    }
}
