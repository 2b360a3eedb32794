package io.wakeline.platform.kubernetes.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.vertx.core.Vertx;
import io.wakeline.platform.kubernetes.view.ProbeView;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** In this module because it has the gRPC project's own server. */
class GrpcProbeTest {
    private static final InetAddress POD = InetAddress.getLoopbackAddress();

    @Test
    void onlyAServiceThatIsServingPasses() throws IOException {
        HealthStatusManager health = new HealthStatusManager();
        health.setStatus("shop", ServingStatus.SERVING);
        health.setStatus("search", ServingStatus.NOT_SERVING);
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(POD, 0))
                .addService(health.getHealthService())
                .build()
                .start();
        Vertx vertx = Vertx.vertx();
        try {
            PodProber prober = new PodProber(vertx);

            assertThat(Stream.of("", "shop", "search", "unknown")
                            .filter(service -> prober.passes(
                                            POD,
                                            new ProbeView(
                                                    ProbeView.Kind.GRPC, server.getPort(), service, List.of(), 30, 0))
                                    .toCompletableFuture()
                                    .join()))
                    .containsExactly("", "shop");
        } finally {
            server.shutdownNow();
            vertx.close().await();
        }
    }
}
