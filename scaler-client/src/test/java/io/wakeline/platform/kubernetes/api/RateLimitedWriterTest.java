package io.wakeline.platform.kubernetes.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RateLimitedWriterTest {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final List<Long> arrivals = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        vertx.close().await();
    }

    @Test
    void a429IsNotTriedAgainBeforeItsRetryAfter() {
        int port = vertx.createHttpServer()
                .requestHandler(request -> {
                    arrivals.add(System.nanoTime());
                    request.response()
                            .setStatusCode(arrivals.size() == 1 ? 429 : 200)
                            .putHeader("retry-after", "1")
                            .end("{}");
                })
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
        Config config = Config.empty();
        config.setMasterUrl("http://127.0.0.1:" + port + "/");

        try (ApiClient api = new ApiClient(vertx, config)) {
            ApiClient.Reply reply = new RateLimitedWriter()
                    .send(RateLimitedWriter.Lane.WAKE, () -> api.patch("/scale", "merge-patch+json", "{}"))
                    .toCompletableFuture()
                    .join();

            assertThat(reply.code()).isEqualTo(200);
        }
        assertThat(arrivals).hasSize(2);
        assertThat(Duration.ofNanos(arrivals.get(1) - arrivals.get(0))).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }
}
