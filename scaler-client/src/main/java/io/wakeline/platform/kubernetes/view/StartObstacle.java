package io.wakeline.platform.kubernetes.view;

import io.wakeline.settings.value.ErrorMessages;

/**
 * Why a pod cannot start, or cannot be made.
 *
 * @param temporary whether it often ends by itself, as when a ConfigMap is applied just after its Deployment
 */
public record StartObstacle(String why, boolean temporary) {
    private static final int LONGEST = 1000;

    /** It goes into the stored state of rollouts, and may quote what the pod's owner wrote. */
    public StartObstacle {
        why = ErrorMessages.shorten(why, LONGEST);
    }

    /** Whether the kubelet would get past it if it tried again now that a Secret or a ConfigMap exists. */
    public boolean awaitsConfig() {
        return why.contains(": CreateContainerConfigError: ");
    }
}
