package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.LocalPortForward;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Assumptions;

/** The kubeconfig's cluster. */
final class Cluster {
    static final KubernetesClient API = new KubernetesClientBuilder().build();

    /** Whether this machine reaches pod and Service addresses. Where it does not, as with kind, ports are forwarded. */
    static final boolean ROUTED = Boolean.getBoolean("cluster.routed");

    /** Whether the largest tests run at their full size, for which a build has no time. */
    static final boolean THOROUGH = Boolean.getBoolean("cluster.thorough");

    private static final Map<String, LocalPortForward> FORWARDS = new ConcurrentHashMap<>();

    private Cluster() {}

    /** A wait that is long enough for a busy machine. */
    static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(200))
                .atMost(Duration.ofMinutes(2));
    }

    static Command kubectl(String... args) {
        return Command.run(Stream.concat(Stream.of("kubectl"), Stream.of(args)).toList(), "");
    }

    /** Applies objects that name their own namespaces. */
    static void apply(String yaml) {
        apply("", yaml);
    }

    static void apply(String namespace, String yaml) {
        Command.run(List.of("kubectl", "apply", "--namespace", namespace, "--filename", "-"), yaml)
                .orFail();
    }

    /** The Events about one object, as {@code Reason: message}. */
    static List<String> events(String namespace, String kind, String name) {
        return events(namespace, Map.of("involvedObject.kind", kind, "involvedObject.name", name));
    }

    static List<String> events(String namespace, Map<String, String> fields) {
        return API.v1().events().inNamespace(namespace).withFields(fields).list().getItems().stream()
                .map(event -> event.getReason() + ": " + event.getMessage())
                .toList();
    }

    /** The pods with this label that are not being deleted, by name. */
    static List<Pod> pods(String namespace, String label, String value) {
        return API.pods().inNamespace(namespace).withLabel(label, value).list().getItems().stream()
                .filter(pod -> !pod.isMarkedForDeletion())
                .toList();
    }

    static boolean isReady(Pod pod) {
        return pod.getStatus().getConditions().stream()
                .anyMatch(condition -> condition.getType().equals("Ready")
                        && condition.getStatus().equals("True"));
    }

    static HttpEndpoint endpoint(Pod pod, int port) {
        if (ROUTED) {
            return HttpEndpoint.of(pod.getStatus().getPodIP(), port);
        }
        LocalPortForward forward = FORWARDS.computeIfAbsent(
                pod.getMetadata().getUid() + ":" + port,
                key -> API.pods().resource(pod).portForward(port, InetAddress.getLoopbackAddress(), 0));
        return HttpEndpoint.of(forward.getLocalAddress().getHostAddress(), forward.getLocalPort());
    }

    /** A Service's own address, through kube-proxy. It skips the test on a cluster that is not {@link #ROUTED}. */
    static HttpEndpoint service(String namespace, String name, int port) {
        return HttpEndpoint.of(addressesOf(namespace, name).get(0), port);
    }

    /** The same for one family of a dual-stack Service. */
    static HttpEndpoint service(String namespace, String name, int port, IpFamily family) {
        return HttpEndpoint.of(family.among(addressesOf(namespace, name)), port);
    }

    private static List<String> addressesOf(String namespace, String service) {
        Assumptions.assumeTrue(ROUTED, "needs a route to Service addresses");
        return API.services()
                .inNamespace(namespace)
                .withName(service)
                .require()
                .getSpec()
                .getClusterIPs();
    }
}
