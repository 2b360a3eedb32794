package io.wakeline.keda;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import io.wakeline.keda.proto.GetMetricSpecResponse;
import io.wakeline.keda.proto.GetMetricsRequest;
import io.wakeline.keda.proto.GetMetricsResponse;
import io.wakeline.keda.proto.IsActiveResponse;
import io.wakeline.keda.proto.MetricSpec;
import io.wakeline.keda.proto.MetricValue;
import io.wakeline.keda.proto.ScaledObjectRef;

/** Checks KEDA's requests, and builds the responses. */
final class KedaMessages {
    record MetricQuery(ScaledObjectTarget target, String metric) {}

    /** Of a Kubernetes name. It also bounds what an open stream keeps, and what an error repeats. */
    private static final int MAX_NAME_BYTES = 253;

    private KedaMessages() {}

    static ScaledObjectTarget target(Buffer message) {
        return target(parse(ScaledObjectRef.parser(), message));
    }

    static MetricQuery metricQuery(Buffer message) {
        GetMetricsRequest request = parse(GetMetricsRequest.parser(), message);
        return new MetricQuery(target(request.getScaledObjectRef()), checked(request.getMetricName()));
    }

    static Buffer active(boolean result) {
        return encode(IsActiveResponse.newBuilder().setResult(result));
    }

    /** Older KEDAs read only the whole number, which errs towards more instances. */
    static Buffer spec(String metric, double target) {
        MetricSpec.Builder spec = MetricSpec.newBuilder()
                .setMetricName(metric)
                .setTargetSize(Math.max(1, (long) target))
                .setTargetSizeFloat(target);
        return encode(GetMetricSpecResponse.newBuilder().addMetricSpecs(spec));
    }

    static Buffer value(String metric, double load) {
        // KEDA keeps thousandths. Without this, an average of 3.0000001 would be rounded up to 4.
        double rounded = Math.rint(load * 1000) / 1000;
        MetricValue.Builder value = MetricValue.newBuilder()
                .setMetricName(metric)
                .setMetricValue((long) Math.ceil(rounded))
                .setMetricValueFloat(rounded);
        return encode(GetMetricsResponse.newBuilder().addMetricValues(value));
    }

    private static ScaledObjectTarget target(ScaledObjectRef ref) {
        String revision =
                checked(ref.getScalerMetadataOrDefault("revision", "")).strip();
        if (revision.isEmpty()) {
            throw new CallRefusedException(
                    GrpcStatus.INVALID_ARGUMENT, "the trigger's metadata needs 'revision', the name of the Deployment");
        }
        return new ScaledObjectTarget(checked(ref.getNamespace()), revision);
    }

    private static String checked(String name) {
        if (ByteString.copyFromUtf8(name).size() > MAX_NAME_BYTES) {
            throw new CallRefusedException(
                    GrpcStatus.INVALID_ARGUMENT, "a name is longer than " + MAX_NAME_BYTES + " bytes");
        }
        return name;
    }

    private static Buffer encode(Message.Builder message) {
        return Buffer.buffer(message.build().toByteArray());
    }

    private static <M> M parse(Parser<M> parser, Buffer message) {
        try {
            return parser.parseFrom(message.getBytes());
        } catch (InvalidProtocolBufferException e) {
            throw new CallRefusedException(GrpcStatus.INVALID_ARGUMENT, "the request is not a protobuf message");
        }
    }
}
