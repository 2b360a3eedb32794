package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Map;
import java.util.Objects;

/**
 * A Namespace that has the label.
 *
 * @param annotations Wakeline's, without their prefix
 */
public record NamespaceView(ObjectRef ref, String uid, Map<String, String> annotations) {
    public static NamespaceView of(ObjectMeta metadata) {
        return new NamespaceView(
                ObjectRef.ofNamespace(metadata.getName()),
                Objects.toString(metadata.getUid(), ""),
                WakelineLabels.annotations(metadata));
    }
}
