package io.wakeline.keda;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import java.util.List;

/** The messages of the proto3 package {@code externalscaler}, read and written by field number. */
final class Messages {
    /** A GetMetricsRequest. */
    record Query(ScaledObjectTarget name, String metric) {}

    /** Of a Kubernetes name. It also bounds what an open stream keeps, and what an error repeats. */
    private static final int LONGEST_NAME = 253;

    private Messages() {}

    /** Reads a ScaledObjectRef. */
    static ScaledObjectTarget name(Buffer message) {
        return name(ByteString.copyFrom(message.getBytes()));
    }

    static Query query(Buffer message) {
        UnknownFieldSet request = parse(ByteString.copyFrom(message.getBytes()));
        // A message field that comes twice is merged, which is what reading the two as one does.
        return new Query(name(ByteString.copyFrom(values(request, 1))), text(request, 2));
    }

    /** An IsActiveResponse. */
    static Buffer active(boolean result) {
        return only(Field.newBuilder().addVarint(result ? 1 : 0));
    }

    /** A GetMetricSpecResponse. Older KEDAs read only the whole number, which errs towards more instances. */
    static Buffer spec(String metric, double target) {
        return figure(metric, Math.max(1, (long) target), target);
    }

    /** A GetMetricsResponse. */
    static Buffer value(String metric, double load) {
        // KEDA keeps thousandths. Without this, an average of 3.0000001 would be rounded up to 4.
        double rounded = Math.rint(load * 1000) / 1000;
        return figure(metric, (long) Math.ceil(rounded), rounded);
    }

    /** MetricSpec and MetricValue have the same fields, and so have the replies that carry them. */
    private static Buffer figure(String metric, long whole, double exact) {
        UnknownFieldSet figure = UnknownFieldSet.newBuilder()
                .addField(
                        1,
                        Field.newBuilder()
                                .addLengthDelimited(ByteString.copyFromUtf8(metric))
                                .build())
                .addField(2, Field.newBuilder().addVarint(whole).build())
                .addField(
                        3,
                        Field.newBuilder()
                                .addFixed64(Double.doubleToLongBits(exact))
                                .build())
                .build();
        return only(Field.newBuilder().addLengthDelimited(figure.toByteString()));
    }

    private static Buffer only(Field.Builder first) {
        return Buffer.buffer(
                UnknownFieldSet.newBuilder().addField(1, first.build()).build().toByteArray());
    }

    private static ScaledObjectTarget name(ByteString message) {
        UnknownFieldSet ref = parse(message);
        String revision = "";
        for (ByteString bytes : values(ref, 3)) {
            UnknownFieldSet entry = parse(bytes);
            if (last(entry, 1).toStringUtf8().equals("revision")) {
                revision = text(entry, 2).strip();
            }
        }
        if (revision.isEmpty()) {
            throw new CallRefusedException(
                    GrpcStatus.INVALID_ARGUMENT, "the trigger's metadata needs 'revision', the name of the Deployment");
        }
        return new ScaledObjectTarget(text(ref, 2), revision);
    }

    private static String text(UnknownFieldSet message, int field) {
        ByteString bytes = last(message, field);
        if (bytes.size() > LONGEST_NAME) {
            throw new CallRefusedException(
                    GrpcStatus.INVALID_ARGUMENT, "a name is longer than " + LONGEST_NAME + " bytes");
        }
        return bytes.toStringUtf8();
    }

    private static ByteString last(UnknownFieldSet message, int field) {
        List<ByteString> all = values(message, field);
        return all.isEmpty() ? ByteString.EMPTY : all.get(all.size() - 1);
    }

    private static List<ByteString> values(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList();
    }

    private static UnknownFieldSet parse(ByteString bytes) {
        try {
            return UnknownFieldSet.parseFrom(bytes);
        } catch (InvalidProtocolBufferException e) {
            throw new CallRefusedException(GrpcStatus.INVALID_ARGUMENT, "the request is not a protobuf message");
        }
    }
}
