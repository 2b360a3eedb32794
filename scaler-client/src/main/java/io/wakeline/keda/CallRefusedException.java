package io.wakeline.keda;

import io.vertx.grpc.common.GrpcStatus;

/** Why a call gets no answer, in words that KEDA puts in its log and in the ScaledObject's Events. */
final class CallRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final GrpcStatus status;

    CallRefusedException(GrpcStatus status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
