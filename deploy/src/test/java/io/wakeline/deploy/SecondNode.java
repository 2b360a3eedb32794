package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A second node of deploy/local-cluster, for one test class. Elsewhere it skips the class. A cluster has only one, so
 * tag the class {@code alone}. Register it before the {@link Installation}, whose logs are then saved while it is up.
 */
final class SecondNode implements BeforeAllCallback, AfterAllCallback {
    static final String NAME = "second";

    /** What a pod needs in order to be scheduled there. */
    static final List<Map<String, String>> TOLERATIONS =
            List.of(Map.of("key", "local-cluster/second", "operator", "Exists"));

    private boolean added;

    @Override
    public void beforeAll(ExtensionContext context) {
        NodeFaults.onOurOwn();
        added = true;
        localCluster("add-node");
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (added) {
            localCluster("remove-node");
        }
    }

    static boolean runs(Pod pod) {
        return NAME.equals(pod.getSpec().getNodeName());
    }

    /**
     * Drops all between it and the first node, where the API server, cluster DNS and the tests are, and returns what
     * mends that. Its pods go on running, and stay Ready until the node controller notices, 50 s later.
     */
    AutoCloseable cut() {
        localCluster("cut-node");
        return () -> localCluster("mend-node");
    }

    /**
     * After a {@link #cut}, marks it and its pods as the node controller would, without the wait. A shorter grace period
     * would also apply to the first node, which a busy machine can starve. The kubelet undoes this once it is mended.
     */
    void markLost() {
        setReady("node/" + NAME, "default", "Unknown");
        Cluster.API
                .pods()
                .inAnyNamespace()
                .withField("spec.nodeName", NAME)
                .list()
                .getItems()
                .forEach(pod -> setReady(
                        "pod/" + pod.getMetadata().getName(), pod.getMetadata().getNamespace(), "False"));
    }

    private static void setReady(String object, String namespace, String status) {
        String patch = """
                {"status": {"conditions": [{"type": "Ready", "status": "%s", "lastTransitionTime": "%s"}]}}
                """.formatted(status, Instant.now().truncatedTo(ChronoUnit.SECONDS));
        Cluster.kubectl("patch", object, "--namespace", namespace, "--subresource=status", "--patch", patch)
                .orFail();
    }

    private static void localCluster(String command) {
        Command.run("./local-cluster", command).orFail();
    }
}
