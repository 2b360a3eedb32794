package io.wakeline.platform.kubernetes;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Workload;
import io.wakeline.platform.kubernetes.api.FakeCluster;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The worker has no hosts and no Service: only another app's needs lead to it. */
class BusyPathTest {
    private static final String WORKER = "Deployment/shop/worker";
    private static final String POD = "Pod/shop/worker-5d9c-a";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final PlatformFixture leader = new PlatformFixture(cluster, "a");
    private volatile String jobs = "2";

    @Test
    void aPodIsAskedOnItsMainPort() throws IOException {
        HttpServer pod = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        pod.createContext("/jobs", exchange -> {
            exchange.sendResponseHeaders(200, 1);
            exchange.getResponseBody().write(jobs.getBytes(US_ASCII));
            exchange.close();
        });
        pod.start();
        try {
            start("[{containerPort: " + pod.getAddress().getPort() + "}]", "podIP: 127.0.0.1");

            assertThat(check()).isEqualTo(BusyAnswer.busy("GET /jobs answers 200"));
            jobs = "0";
            assertThat(check()).isEqualTo(BusyAnswer.IDLE);
        } finally {
            pod.stop(0);
        }
        assertThat(check().state()).isEqualTo(BusyAnswer.State.NOT_LISTENING);
    }

    @Test
    void withoutAPortTheCauseSaysWhatToAdd() {
        start("[]", "podIP: 127.0.0.1");

        assertThat(check().state()).isEqualTo(BusyAnswer.State.UNKNOWN);
        assertThat(check().cause()).endsWith("add the annotation wakeline.io/port");
    }

    @Test
    void aPodWithNoAddressIsNotListening() {
        start("[{containerPort: 8080}]", "podIP: null");

        assertThat(check()).isEqualTo(BusyAnswer.notListening("the pod has no address"));
    }

    private void start(String ports, String address) {
        String spec = "spec: {containers: [{name: app, ports: " + ports + "}]}";
        cluster.workload("Deployment/shop/api", 0);
        cluster.server.apply("Deployment/shop/api", "metadata: {annotations: {wakeline.io/needs: worker}}");
        cluster.workload(WORKER, 1);
        cluster.server.apply(
                WORKER,
                "metadata: {annotations: {wakeline.io/hosts: null, wakeline.io/busy-path: /jobs}}, spec: {template: {"
                        + spec + "}}");
        cluster.pod(POD, "worker");
        cluster.server.apply(
                POD, spec + ", status: {phase: Running, " + address + ", conditions: [{type: Ready, status: 'True'}]}");
        leader.start();
    }

    private BusyAnswer check() {
        Workload worker = leader.workload(WORKER);
        return cluster.join(
                leader.platform.checkBusy(worker.id(), worker.instances().get(0).id()));
    }
}
