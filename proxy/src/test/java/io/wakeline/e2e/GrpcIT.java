package io.wakeline.e2e;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.testing.integration.EmptyProtos.Empty;
import io.grpc.testing.integration.TestCases;
import io.grpc.testing.integration.TestServiceClient;
import io.grpc.testing.integration.TestServiceGrpc;
import io.wakeline.settings.value.Protocol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The gRPC project's own client and server, with Wakeline between them. */
@Execution(CONCURRENT)
@Tag("slow")
class GrpcIT {
    private static final Empty NOTHING = Empty.getDefaultInstance();

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    private final List<ManagedChannel> channels = new ArrayList<>();

    @BeforeAll
    static void declareTheInteropServer() throws IOException {
        grpcApp("interop");
    }

    @AfterEach
    void closeChannels() {
        channels.forEach(ManagedChannel::shutdownNow);
    }

    /** Left out are the cases that need credentials, and three that the Java server does not implement. */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.MATCH_NONE,
            names = {".*(CREDS|CREDENTIALS|TOKEN)", "CACHEABLE_UNARY", "CLIENT_COMPRESSED_(UNARY|STREAMING)"})
    void interop(TestCases testCase) throws Exception {
        String balancer = testCase.name().startsWith("ORCA") ? "test_backend_metrics_load_balancer" : "pick_first";
        TestServiceClient.main(new String[] {
            "--server_host=127.0.0.1",
            "--server_port=" + wakeline.running().port(),
            "--server_host_override=interop.test",
            "--use_tls=false",
            "--service_config_json={\"loadBalancingConfig\":[{\"" + balancer + "\":{}}]}",
            "--soak_per_iteration_max_acceptable_latency_ms=" + Waits.LIMIT.toMillis(),
            "--soak_overall_timeout_seconds=" + Waits.LIMIT.toSeconds(),
            "--test_case=" + testCase
        });
    }

    @Test
    void oneChannelOutlivesASleepAndWakesTheServerAgain() throws IOException {
        App app = grpcApp("napping", "ready-path: /grpc.health.v1.Health/Check", "sleep-after: 1s");
        var stub = stub(app.host());
        assertThat(stub.emptyCall(NOTHING)).isEqualTo(NOTHING);
        app.awaitAsleep();
        assertThat(stub.emptyCall(NOTHING)).isEqualTo(NOTHING);
        app.awaitOutcomes("served", 2);
    }

    @Test
    void noRouteIsUnimplemented() {
        assertRefused(call(stub("nobody.test")), Status.Code.UNIMPLEMENTED, "no-route");
    }

    @Test
    void anAppThatCannotStartIsUnavailable() throws IOException {
        App app = wakeline.app("broken", "protocol: h2c", "command: exit 127");
        assertRefused(call(stub(app.host())), Status.Code.UNAVAILABLE, "revision-failing");
    }

    @Test
    void aFullQueueIsUnavailableAndHoldingTooLongExceedsTheDeadline() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "full", Protocol.H2C, "max-held: 1")) {
            instance.ready(false);
            var held = call(stub(instance.host()));
            instance.app().awaitCounts(1, 0);
            assertRefused(call(stub(instance.host())), Status.Code.UNAVAILABLE, "queue-full");
            held.cancel(true);
            instance.app().awaitOutcomes("client-left", 1);

            instance.app().set("hold-timeout: 100ms");
            assertRefused(call(stub(instance.host())), Status.Code.DEADLINE_EXCEEDED, "hold-timeout");
        }
    }

    @Test
    void anAppThatBreaksOffIsUnavailableAndASilentOneExceedsTheDeadline() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "faulty", Protocol.H2C, "hold-timeout: 1m")) {
            var unanswered = call(stub(instance.host()));
            instance.nextStream().connection().kill();
            assertRefused(unanswered, Status.Code.UNAVAILABLE, "upstream-failed");

            instance.app().set("timeout: 1s");
            assertRefused(call(stub(instance.host())), Status.Code.DEADLINE_EXCEEDED, "timeout");
            assertThat(instance.nextStream().awaitReset()).isEqualTo("CANCEL");
        }
    }

    @Test
    void anAppThatDiesAfterItsHeadIsUnavailable() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "dying", Protocol.H2C)) {
            var call = call(stub(instance.host()));
            Http2RawConnection app = instance.nextStream()
                    .begin("200", "content-type: application/grpc")
                    .connection();
            app.ping();
            app.kill();
            assertRefused(call, Status.Code.UNAVAILABLE, "upstream-failed");
            instance.app().awaitOutcomes("stream-cut", 1);
        }
    }

    @Test
    void aCancelledCallIsCancelledAtTheApp() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "cancelled", Protocol.H2C)) {
            var call = call(stub(instance.host()));
            Http2Stream app = instance.nextStream();
            assertThat(app.head().header("te")).isEqualTo("trailers");
            call.cancel(true);
            assertThat(app.awaitReset()).isEqualTo("CANCEL");
            instance.app().awaitOutcomes("client-left", 1);
        }
    }

    @Test
    void aDeadlineFreesAHeldCall() throws Exception {
        try (FakeInstance instance = new FakeInstance(wakeline, "late", Protocol.H2C)) {
            instance.ready(false);
            var stub = stub(instance.host());
            call(stub);
            instance.app().awaitCounts(1, 0);

            assertThat(failure(call(stub.withDeadlineAfter(300, MILLISECONDS)))
                            .getStatus()
                            .getCode())
                    .isEqualTo(Status.Code.DEADLINE_EXCEEDED);
            instance.app().awaitCounts(1, 0);
        }
    }

    private static App grpcApp(String name, String... settings) throws IOException {
        return wakeline.app(
                name,
                script -> SharedWakeline.parse(settings).put("protocol", "h2c").put("command", GrpcApp.command()));
    }

    private TestServiceGrpc.TestServiceBlockingStub stub(String authority) {
        ManagedChannel channel = ManagedChannelBuilder.forAddress(
                        "127.0.0.1", wakeline.running().port())
                .overrideAuthority(authority)
                .usePlaintext()
                .build();
        channels.add(channel);
        return TestServiceGrpc.newBlockingStub(channel);
    }

    private static Future<Empty> call(TestServiceGrpc.TestServiceBlockingStub stub) {
        return ClientCalls.futureUnaryCall(
                stub.getChannel().newCall(TestServiceGrpc.getEmptyCallMethod(), stub.getCallOptions()), NOTHING);
    }

    private static StatusRuntimeException failure(Future<Empty> call) {
        Throwable thrown =
                Assertions.assertThrows(ExecutionException.class, () -> call.get(Waits.LIMIT.toSeconds(), SECONDS));
        return (StatusRuntimeException) thrown.getCause();
    }

    private static void assertRefused(Future<Empty> call, Status.Code code, String outcome) {
        StatusRuntimeException failure = failure(call);
        assertThat(failure.getStatus().getCode()).as(failure.getMessage()).isEqualTo(code);
        assertThat(failure.getStatus().getDescription()).startsWith(outcome + ":");
        assertThat(failure.getTrailers().get(Metadata.Key.of("wakeline-outcome", Metadata.ASCII_STRING_MARSHALLER)))
                .isEqualTo(outcome);
    }
}
