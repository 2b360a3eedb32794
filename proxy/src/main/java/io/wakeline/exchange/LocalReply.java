package io.wakeline.exchange;

import io.wakeline.exchange.head.RequestHead;
import io.wakeline.hold.AdmissionResult;
import org.jspecify.annotations.Nullable;

/** A response that Wakeline writes itself. The waiting page's {@code detail} is its whole body. */
public record LocalReply(Outcome outcome, int status, String detail) {
    /** Ends an exchange whose bytes had to make room. */
    public static final LocalReply OVERFLOW =
            Outcome.QUEUE_FULL.because("the memory for bodies that wait for a slow reader is used up");

    static final LocalReply NO_SUCH_PORT =
            Outcome.UPSTREAM_FAILED.because("the app has no port of the name that its Service targets");
    static final LocalReply BAD_RESPONSE =
            Outcome.UPSTREAM_FAILED.because("the app broke off or gave an invalid answer");

    static final LocalReply DOWN = Outcome.IGNORED.because("the app is awake, but no instance of it takes requests");

    public static LocalReply badRequest(int status, String detail) {
        return new LocalReply(Outcome.BAD_REQUEST, status, detail);
    }

    static LocalReply rejecting(AdmissionResult admission, RequestHead request) {
        return switch (admission) {
            case IGNORED ->
                new LocalReply(
                        Outcome.IGNORED,
                        request.plainRead() ? 200 : 503,
                        "the app is asleep, and this request does not wake it");
            case QUEUE_FULL -> Outcome.QUEUE_FULL.because("too many requests wait for this app (max-held)");
            case OVER_BUDGET -> Outcome.QUEUE_FULL.because("the memory for held requests and large heads is used up");
            case OUT_OF_SOCKETS -> Outcome.QUEUE_FULL.because("this app's share of connections is used up");
            case FAILING -> Outcome.REVISION_FAILING.because("the app cannot start");
            case SHUTTING_DOWN -> Outcome.SHUTTING_DOWN.because("the proxy is stopping");
            case REMOVED -> Outcome.NO_ROUTE.because("no app matches this host, path and headers");
            case GRANTED, HELD -> throw new IllegalArgumentException(admission + " is no refusal");
        };
    }

    /** In the form that a gRPC call understands, if it is one. */
    void sendTo(ClientSide client, @Nullable GrpcSupport grpc, long elapsed) {
        if (grpc == null) {
            sendTo(client);
        } else {
            grpc.send(this, elapsed, client);
        }
    }

    public void sendTo(ClientSide client) {
        boolean page = outcome == Outcome.WAITING_PAGE;
        LocalReplyEncoder response = page
                ? new LocalReplyEncoder(status, "text/html; charset=utf-8", detail)
                : new LocalReplyEncoder(status, "text/plain; charset=utf-8", outcome.label() + ": " + detail + "\n");
        response.headers().set("Wakeline-Outcome", outcome.label());
        if (page || outcome == Outcome.QUEUE_FULL || outcome == Outcome.REVISION_FAILING) {
            response.headers().setInt("Retry-After", outcome == Outcome.REVISION_FAILING ? 10 : 1);
        }
        response.sendTo(client);
    }
}
