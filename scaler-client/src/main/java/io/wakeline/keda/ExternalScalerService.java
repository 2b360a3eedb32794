package io.wakeline.keda;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.MessageSizeOverflowException;
import io.vertx.grpc.common.MethodCardinality;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.common.WireFormat;
import io.vertx.grpc.server.GrpcProtocol;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.GrpcServerResponse;
import io.wakeline.settings.value.ErrorMessages;
import java.util.EnumSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** The four methods of {@code externalscaler.ExternalScaler}. Belongs to the scheduler. */
record ExternalScalerService(OverviewCache overviews, IsActiveStreams streams, MetricSpecHandler specs) {
    private static final ServiceName SERVICE = ServiceName.create("externalscaler", "ExternalScaler");
    private static final int MAX_BYTES = 64 * 1024;

    GrpcServer serve(Vertx vertx) {
        GrpcServerOptions options =
                new GrpcServerOptions().setMaxMessageSize(MAX_BYTES).removeEnabledFormat(WireFormat.JSON);
        EnumSet.complementOf(EnumSet.of(GrpcProtocol.HTTP_2)).forEach(options::removeEnabledProtocol);
        GrpcServer server = GrpcServer.server(vertx, options);
        add(server, "IsActive", MethodCardinality.UNARY, this::isActive);
        add(server, "GetMetricSpec", MethodCardinality.UNARY, specs::answer);
        add(server, "GetMetrics", MethodCardinality.UNARY, this::getMetrics);
        add(
                server,
                "StreamIsActive",
                MethodCardinality.SERVER_STREAMING,
                (message, response) -> streams.add(KedaMessages.target(message), response));
        return server;
    }

    private void isActive(Buffer message, GrpcServerResponse<Buffer, Buffer> response) {
        ScaledObjectTarget target = KedaMessages.target(message);
        overviews.require(target);
        if (overviews.justNoticed(target)) {
            response.end(KedaMessages.active(true));
        } else {
            answer(
                    target,
                    response,
                    metrics -> KedaMessages.active(metrics.active().orElseThrow(() -> unknown(target, metrics))));
        }
    }

    private void getMetrics(Buffer message, GrpcServerResponse<Buffer, Buffer> response) {
        KedaMessages.MetricQuery query = KedaMessages.metricQuery(message);
        ScaledObjectTarget target = query.target();
        String metric = MetricSpecHandler.metricName(overviews.require(target).settings());
        if (!metric.equals(query.metric())) {
            throw new CallRefusedException(
                    GrpcStatus.NOT_FOUND,
                    "the metric of " + target + " is " + metric + ", not " + ErrorMessages.quote(query.metric()));
        }
        answer(
                target,
                response,
                metrics -> KedaMessages.value(metric, metrics.load().orElseThrow(() -> unknown(target, metrics))));
    }

    private static CallRefusedException unknown(ScaledObjectTarget target, RevisionMetrics metrics) {
        return new CallRefusedException(
                GrpcStatus.UNAVAILABLE, "the load of " + target + " is unknown, because " + metrics.whyUnknown());
    }

    private void answer(
            ScaledObjectTarget target,
            GrpcServerResponse<Buffer, Buffer> response,
            Function<RevisionMetrics, Buffer> reply) {
        overviews.whenFresh(() ->
                answerOrRefuse(response, () -> response.end(reply.apply(overviews.read(overviews.require(target))))));
    }

    private static void add(
            GrpcServer server,
            String method,
            MethodCardinality cardinality,
            BiConsumer<Buffer, GrpcServerResponse<Buffer, Buffer>> call) {
        server.callHandler(
                ServiceMethod.server(
                        SERVICE, method, cardinality, GrpcMessageEncoder.IDENTITY, GrpcMessageDecoder.IDENTITY),
                request -> receive(request, call));
    }

    /** Answers once: the first message, or an empty one if the caller sends none. */
    private static void receive(
            GrpcServerRequest<Buffer, Buffer> request, BiConsumer<Buffer, GrpcServerResponse<Buffer, Buffer>> call) {
        AtomicBoolean answered = new AtomicBoolean();
        Consumer<Runnable> once = answer -> {
            if (!answered.getAndSet(true)) {
                answerOrRefuse(request.response(), answer);
            }
        };
        request.exceptionHandler(callersFault -> {});
        request.invalidMessageHandler(invalid -> once.accept(() -> {
            throw invalid instanceof MessageSizeOverflowException
                    ? new CallRefusedException(GrpcStatus.RESOURCE_EXHAUSTED, "the request is over 64 KiB")
                    : new CallRefusedException(GrpcStatus.INVALID_ARGUMENT, "the request cannot be read");
        }));
        request.handler(message -> once.accept(() -> call.accept(message, request.response())));
        request.endHandler(ended -> once.accept(() -> call.accept(Buffer.buffer(), request.response())));
    }

    private static void answerOrRefuse(GrpcServerResponse<Buffer, Buffer> response, Runnable answer) {
        try {
            if (!response.isCancelled()) {
                answer.run();
            }
        } catch (CallRefusedException refusal) {
            response.status(refusal.status).statusMessage(refusal.getMessage()).end();
        }
    }
}
