package io.wakeline.platform.kubernetes.probe;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.wakeline.platform.kubernetes.view.ProbeView;
import io.wakeline.probe.Prober;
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
        String longName = "x".repeat(200);
        health.setStatus(longName, ServingStatus.SERVING);
        Server server = NettyServerBuilder.forAddress(new InetSocketAddress(POD, 0))
                .addService(health.getHealthService())
                .build()
                .start();
        try {
            Prober prober = new Prober();

            assertThat(Stream.of("", "shop", "search", "unknown", longName)
                            .filter(service -> new PodProbe(
                                            prober,
                                            POD,
                                            new ProbeView(
                                                    ProbeView.Kind.GRPC, server.getPort(), service, List.of(), 30, 0))
                                    .passes()
                                    .join()))
                    .containsExactly("", "shop", longName);
        } finally {
            server.shutdownNow();
        }
    }
}
