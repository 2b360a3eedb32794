package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** Faults that need the node itself, and so deploy/local-cluster. Elsewhere they skip the test. */
final class NodeFaults {
    private NodeFaults() {}

    static void signal(String signal, Pod pod) {
        onOurOwn();
        String container =
                pod.getStatus().getContainerStatuses().get(0).getContainerID().replace("containerd://", "");
        Command.run("ctr", "--namespace", "k8s.io", "tasks", "kill", "--signal", "SIG" + signal, container)
                .orFail();
    }

    /** Drops all between one pod and the others, and returns what mends that. */
    static AutoCloseable cut(Pod pod, List<Pod> others) {
        onOurOwn();
        rules("-I", pod, others);
        return () -> rules("-D", pod, others);
    }

    private static void rules(String action, Pod pod, List<Pod> others) {
        for (IpFamily family : IpFamily.values()) {
            String one = family.of(pod);
            for (Pod other : others) {
                String two = family.of(other);
                Command.run(family.iptables(), "-w", action, "FORWARD", "-s", one, "-d", two, "-j", "DROP")
                        .orFail();
                Command.run(family.iptables(), "-w", action, "FORWARD", "-s", two, "-d", one, "-j", "DROP")
                        .orFail();
            }
        }
    }

    static void onOurOwn() {
        Assumptions.assumeTrue(System.getenv("CLUSTER_AUDIT_LOG") != null, "needs deploy/local-cluster");
    }
}
