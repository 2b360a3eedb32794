package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.discovery.v1.EndpointPort;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** A Service that Wakeline is asked to write the EndpointSlices of. */
record LabelledService(String namespace, String name) {
    static final String ONE_PORT = "{ports: [{port: 80, targetPort: http}]}";

    /** Creates or changes it. The spec is YAML on one line. */
    LabelledService apply(String spec) {
        Cluster.apply(namespace, """
                apiVersion: v1
                kind: Service
                metadata: {name: %s, labels: {wakeline.io/enabled: "true"}}
                spec: %s
                """.formatted(name, spec));
        return this;
    }

    void delete() {
        Cluster.API.services().inNamespace(namespace).withName(name).delete();
    }

    /** Those that Wakeline wrote. */
    List<EndpointSlice> slices() {
        return Cluster.API
                .resources(EndpointSlice.class)
                .inNamespace(namespace)
                .withLabel("kubernetes.io/service-name", name)
                .withLabel("endpointslice.kubernetes.io/managed-by", "wakeline.io")
                .list()
                .getItems();
    }

    /** The interceptors' ports that it has been given. */
    List<Integer> ports() {
        return slices().stream()
                .flatMap(slice -> slice.getPorts().stream())
                .map(EndpointPort::getPort)
                .toList();
    }

    /** Waits until it leads to exactly the interceptors that are ready, in each of its families. */
    LabelledService awaitEndpoints(Installation wakeline) {
        List<IpFamily> families = families();
        Cluster.await(name + "'s addresses")
                .untilAsserted(() -> assertThat(slices().stream()
                                .flatMap(slice ->
                                        Stream.ofNullable(slice.getEndpoints()).flatMap(List::stream))
                                .flatMap(endpoint -> endpoint.getAddresses().stream()))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(wakeline.pods().stream()
                                .flatMap(pod -> families.stream().map(family -> family.of(pod)))
                                .toList()));
        return this;
    }

    private List<IpFamily> families() {
        return Cluster.API.services().inNamespace(namespace).withName(name).require().getSpec().getIpFamilies().stream()
                .map(IpFamily::valueOf)
                .toList();
    }

    /** Waits, without connecting, until the local node's kube-proxy leads it to the interceptors. */
    void awaitRouted() {
        for (IpFamily family : families()) {
            Cluster.await(name + "'s rules")
                    .until(() -> Command.run(family.iptables() + "-save", "-t", "nat")
                            .orFail()
                            .contains(namespace + "/" + name + " -> "));
        }
    }

    /** The first answer on one of its ports, once kube-proxy leads that anywhere. The Host is its short name. */
    TimedResponse firstAnswer(int port) {
        return firstAnswer(Cluster.service(namespace, name, port));
    }

    TimedResponse firstAnswer(int port, IpFamily family) {
        return firstAnswer(Cluster.service(namespace, name, port, family));
    }

    private TimedResponse firstAnswer(HttpEndpoint endpoint) {
        return Cluster.await(name + " to accept")
                .ignoreException(CompletionException.class)
                .until(() -> endpoint.get(name, "/"), answer -> true);
    }

    /** The first connection to one of its ports, once kube-proxy leads that anywhere. */
    Socket firstConnection(int port) {
        String address = Cluster.service(namespace, name, port).root().getHost();
        return Cluster.await(name + " to accept")
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(
                        () -> {
                            Socket socket = new Socket();
                            socket.connect(new InetSocketAddress(address, port), 1000);
                            socket.setSoTimeout(120_000);
                            return socket;
                        },
                        socket -> true);
    }

    /** As {@code Reason: message}. */
    List<String> events() {
        return Cluster.events(namespace, "Service", name);
    }
}
