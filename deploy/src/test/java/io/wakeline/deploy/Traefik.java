package io.wakeline.deploy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Assumptions;

/** Traefik as the ingress controller of some namespaces, run beside the tests with their kubeconfig. */
final class Traefik implements AutoCloseable {
    private final Process process;
    private final HttpEndpoint endpoint;

    Traefik(String... namespaces) throws IOException {
        Assumptions.assumeTrue(Cluster.ROUTED, "needs a route to pods");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        endpoint = HttpEndpoint.of("127.0.0.1", port);
        Path log = Files.createDirectories(Path.of("target", "cluster-logs")).resolve("traefik.log");
        process = new ProcessBuilder(
                        "traefik",
                        "--global.checknewversion=false",
                        "--global.sendanonymoususage=false",
                        "--entrypoints.web.address=127.0.0.1:" + port,
                        "--providers.kubernetesingress.namespaces=" + String.join(",", namespaces),
                        "--log.level=INFO")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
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
    }
}
