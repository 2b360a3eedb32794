package io.wakeline.tools.check;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Wakeline's own pods, as a NetworkPolicy sees them.
 *
 * @param namespaceLabels empty if the Namespace was not read
 */
record WakelinePods(String home, String name, Optional<Map<String, String>> namespaceLabels) {
    /** The API server puts it on every Namespace. */
    static final String NAMESPACE_NAME = "kubernetes.io/metadata.name";

    /** The ports that stand in for those of Services. */
    static final int FIRST_PORT = 20_000;

    static final int LAST_PORT = 31_999;

    /** Those that the chart gives them. */
    Map<String, String> labels() {
        return Map.of(
                LabelCheck.INSTALLATION,
                name,
                "app.kubernetes.io/name",
                "wakeline",
                "app.kubernetes.io/instance",
                name,
                "app.kubernetes.io/version",
                Objects.toString(WakelinePods.class.getPackage().getImplementationVersion(), ""));
    }

    Map<String, String> knownNamespaceLabels() {
        Map<String, String> labels = new HashMap<>(namespaceLabels.orElse(Map.of()));
        labels.put(NAMESPACE_NAME, home);
        return labels;
    }

    /** As an item of a rule's {@code from} or {@code to}, in YAML on one line. */
    String asPeer() {
        return "{namespaceSelector: {matchLabels: {" + NAMESPACE_NAME + ": \"" + home
                + "\"}}, podSelector: {matchLabels: {" + LabelCheck.INSTALLATION + ": \"" + name + "\"}}}";
    }
}
