package io.wakeline.deploy;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Plays KEDA, with grpc-java and messages built from the contract's descriptor. Messages are in protobuf's text format. */
final class FakeKeda implements AutoCloseable {
    /** A StreamIsActive call. */
    record Watch(List<Boolean> heard, CompletableFuture<Status> end, Runnable cancel) {}

    private static final Descriptors.ServiceDescriptor SERVICE = contract();

    private final ManagedChannel channel;
    private final String namespace;

    FakeKeda(String host, int port, String namespace) {
        this.channel = ManagedChannelBuilder.forAddress(host, port)
                .usePlaintext()
                .proxyDetector(address -> null)
                .build();
        this.namespace = namespace;
    }

    String ref(String revision) {
        return "name: 'object' namespace: '%s' scalerMetadata {key: 'revision' value: '%s'} scalerMetadata {key: 'scalerAddress' value: 'here'}"
                .formatted(namespace, revision);
    }

    boolean isActive(String revision) {
        return call("IsActive", ref(revision)).equals("result: true");
    }

    String metrics(String revision, String metric) {
        return call("GetMetrics", "scaledObjectRef {%s} metricName: '%s'".formatted(ref(revision), metric));
    }

    String call(String method, String request) {
        return TextFormat.printer()
                .printToString(ClientCalls.blockingUnaryCall(
                        channel,
                        method(method),
                        CallOptions.DEFAULT.withDeadlineAfter(1, TimeUnit.MINUTES),
                        request(method, request)))
                .replaceAll("\\s+", " ")
                .strip();
    }

    Watch watch(String revision) {
        ClientCall<DynamicMessage, DynamicMessage> call =
                channel.newCall(method("StreamIsActive"), CallOptions.DEFAULT);
        Watch watch =
                new Watch(new CopyOnWriteArrayList<>(), new CompletableFuture<>(), () -> call.cancel("done", null));
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onMessage(DynamicMessage reply) {
                        watch.heard().add((Boolean)
                                reply.getField(reply.getDescriptorForType().findFieldByName("result")));
                    }

                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        watch.end().complete(status);
                    }
                },
                new Metadata());
        call.request(Integer.MAX_VALUE);
        call.sendMessage(request("StreamIsActive", ref(revision)));
        call.halfClose();
        return watch;
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    private static MethodDescriptor<DynamicMessage, DynamicMessage> method(String name) {
        Descriptors.MethodDescriptor method = SERVICE.findMethodByName(name);
        return MethodDescriptor.newBuilder(
                        ProtoUtils.marshaller(DynamicMessage.getDefaultInstance(method.getInputType())),
                        ProtoUtils.marshaller(DynamicMessage.getDefaultInstance(method.getOutputType())))
                .setFullMethodName(SERVICE.getFullName() + "/" + name)
                .setType(
                        method.isServerStreaming()
                                ? MethodDescriptor.MethodType.SERVER_STREAMING
                                : MethodDescriptor.MethodType.UNARY)
                .build();
    }

    private static DynamicMessage request(String method, String text) {
        DynamicMessage.Builder request =
                DynamicMessage.newBuilder(SERVICE.findMethodByName(method).getInputType());
        try {
            TextFormat.merge(text, request);
        } catch (TextFormat.ParseException e) {
            throw new IllegalArgumentException(text, e);
        }
        return request.build();
    }

    private static Descriptors.ServiceDescriptor contract() {
        try {
            String text = Files.readString(Path.of("../proxy/src/test/resources/external-scaler.txtpb"));
            return Descriptors.FileDescriptor.buildFrom(
                            TextFormat.parse(text, FileDescriptorProto.class), new Descriptors.FileDescriptor[0])
                    .findServiceByName("ExternalScaler");
        } catch (IOException | Descriptors.DescriptorValidationException e) {
            throw new IllegalStateException(e);
        }
    }
}
