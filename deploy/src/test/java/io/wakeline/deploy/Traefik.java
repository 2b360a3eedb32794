package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Assumptions;

/** Traefik as the ingress controller and the Gateway of some namespaces, run beside the tests with their kubeconfig. */
final class Traefik implements AutoCloseable {
    private static boolean gatewayApiInstalled;

    private final Process process;
    private final HttpEndpoint endpoint;

    /** Of its Gateway and its GatewayClass, which no other Traefik serves. */
    private final String name;

    private final String gatewayNamespace;

    /** Its Gateway is in the first namespace, and takes routes from all of them. */
    Traefik(String... namespaces) throws IOException {
        Assumptions.assumeTrue(Cluster.ROUTED, "needs a route to pods");
        installGatewayApi();
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        endpoint = HttpEndpoint.of("127.0.0.1", port);
        name = "traefik-" + port;
        gatewayNamespace = namespaces[0];
        Cluster.apply(gatewayNamespace, """
                apiVersion: gateway.networking.k8s.io/v1
                kind: GatewayClass
                metadata: {name: %1$s, labels: {served-by: %1$s}}
                spec: {controllerName: traefik.io/gateway-controller}
                ---
                apiVersion: gateway.networking.k8s.io/v1
                kind: Gateway
                metadata: {name: %1$s}
                spec:
                  gatewayClassName: %1$s
                  listeners: [{name: web, protocol: HTTP, port: %2$d, allowedRoutes: {namespaces: {from: All}}}]
                """.formatted(name, port));
        Path log = Files.createDirectories(Path.of("target", "cluster-logs")).resolve(name + ".log");
        process = new ProcessBuilder(
                        "traefik",
                        "--global.checknewversion=false",
                        "--global.sendanonymoususage=false",
                        "--entrypoints.web.address=127.0.0.1:" + port,
                        "--providers.kubernetesingress.namespaces=" + String.join(",", namespaces),
                        "--providers.kubernetesgateway.namespaces=" + String.join(",", namespaces),
                        "--providers.kubernetesgateway.labelselector=served-by=" + name,
                        "--providers.providersthrottleduration=0",
                        "--log.level=INFO")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Creates those of the Gateway API's CRDs that the cluster lacks, and waits until they are served. They stay. */
    public static synchronized void installGatewayApi() {
        if (gatewayApiInstalled) {
            return;
        }
        List<HasMetadata> definitions;
        try (InputStream yaml = Files.newInputStream(Path.of("src/test/resources/gateway-api.yaml"))) {
            definitions = Cluster.API.load(yaml).items();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (HasMetadata definition : definitions) {
            try {
                Cluster.API.resource(definition).create();
            } catch (KubernetesClientException e) {
                if (e.getCode() != HttpURLConnection.HTTP_CONFLICT) {
                    throw e;
                }
            }
        }
        List<String> resources = definitions.stream()
                .map(definition -> definition.getMetadata().getName())
                .toList();
        Cluster.await("the Gateway API")
                .until(() -> Cluster.kubectl("api-resources", "--api-group=gateway.networking.k8s.io", "--output=name")
                        .output()
                        .lines()
                        .toList()
                        .containsAll(resources));
        gatewayApiInstalled = true;
    }

    /** Creates or changes an HTTPRoute, named after the Service, from a host to a port of that Service. */
    void httpRoute(String namespace, String host, String service, int port) {
        Cluster.apply(namespace, """
                apiVersion: gateway.networking.k8s.io/v1
                kind: HTTPRoute
                metadata: {name: %1$s}
                spec:
                  parentRefs: [{name: %4$s, namespace: %5$s}]
                  hostnames: ["%2$s"]
                  rules: [{backendRefs: [{name: %1$s, port: %3$d}]}]
                """.formatted(service, host, port, name, gatewayNamespace));
    }

    /** Creates an Ingress from a host to port 80 of a Service. */
    void route(String namespace, String host, String service) {
        Cluster.apply(namespace, """
                apiVersion: networking.k8s.io/v1
                kind: Ingress
                metadata: {name: %1$s}
                spec:
                  rules:
                    - host: %2$s
                      http:
                        paths:
                          - {path: /, pathType: Prefix, backend: {service: {name: %1$s, port: {number: 80}}}}
                """.formatted(service, host));
    }

    HttpEndpoint endpoint() {
        return endpoint;
    }

    /** The answer to the first POST that Traefik has a route for. */
    TimedResponse firstRouted(String host) {
        return Cluster.await("Traefik to route " + host)
                .ignoreException(CompletionException.class)
                .until(
                        () -> endpoint.send("POST", host, "/").join(),
                        answer -> !answer.body().startsWith("404 page not found"));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        Cluster.kubectl("delete", "gatewayclass/" + name, "gateway/" + name, "--namespace", gatewayNamespace)
                .orFail();
    }
}
