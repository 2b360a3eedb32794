package io.wakeline.exchange.reply;

import static io.netty.handler.codec.http.HttpHeaderNames.CONTENT_TYPE;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.side.ClientSide;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a gRPC call needs beyond HTTP: statuses for Wakeline's own errors, and a deadline that counts the hold. */
public record GrpcSupport(long timeoutNanos) {
    private static final String TYPE = "application/grpc";
    private static final String TIMEOUT = "grpc-timeout";
    private static final Pattern TIMEOUT_FORM = Pattern.compile("[0-9]{1,8}[numSMH]");
    private static final long NO_DEADLINE = Long.MAX_VALUE;

    private static final int DEADLINE_EXCEEDED = 4;
    private static final int UNIMPLEMENTED = 12;
    private static final int INTERNAL = 13;
    private static final int UNAVAILABLE = 14;

    /** Null unless the request is a gRPC call. */
    public static @Nullable GrpcSupport of(RequestHead request) {
        String type =
                request.method().equals(HttpMethod.POST) ? request.headers().get(CONTENT_TYPE, "") : "";
        boolean grpc = type.equals(TYPE) || type.startsWith(TYPE + "+") || type.startsWith(TYPE + ";");
        return grpc ? new GrpcSupport(nanos(request.headers().get(TIMEOUT, ""))) : null;
    }

    private static long nanos(String timeout) {
        if (!TIMEOUT_FORM.matcher(timeout).matches()) {
            return NO_DEADLINE;
        }
        TimeUnit unit =
                switch (timeout.charAt(timeout.length() - 1)) {
                    case 'n' -> TimeUnit.NANOSECONDS;
                    case 'u' -> TimeUnit.MICROSECONDS;
                    case 'm' -> TimeUnit.MILLISECONDS;
                    case 'S' -> TimeUnit.SECONDS;
                    case 'M' -> TimeUnit.MINUTES;
                    default -> TimeUnit.HOURS;
                };
        return unit.toNanos(Long.parseLong(timeout.substring(0, timeout.length() - 1)));
    }

    /** Shortens the deadline that the app will see by the time spent waiting for it. */
    public void held(long nanos, OutboundHead outbound) {
        long millis = Math.max(0, timeoutNanos - nanos) / 1_000_000 + 1;
        if (nanos > 0 && millis < 100_000_000) {
            outbound.set(TIMEOUT, millis + "m");
        }
    }

    /** The trailers for an error that comes this long after the call arrived. */
    public HttpHeaders status(LocalReply reply, long elapsedNanos) {
        int code =
                switch (reply.outcome()) {
                    case HOLD_TIMEOUT, TIMEOUT -> DEADLINE_EXCEEDED;
                    case NO_ROUTE -> UNIMPLEMENTED;
                    case BAD_REQUEST -> INTERNAL;
                    // A server ends a call at its deadline with a bare reset.
                    default -> elapsedNanos >= timeoutNanos ? DEADLINE_EXCEEDED : UNAVAILABLE;
                };
        return new DefaultHttpHeaders()
                .setInt("grpc-status", code)
                .set("grpc-message", reply.outcome().label() + ": " + reply.detail())
                .set("Wakeline-Outcome", reply.outcome().label());
    }

    /** Answers with a head that holds the status and ends the call: the protocol's Trailers-Only. */
    public void send(LocalReply reply, long elapsedNanos, ClientSide client) {
        HttpHeaders headers = status(reply, elapsedNanos).set(CONTENT_TYPE, TYPE);
        client.respond(new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, headers));
        client.send(LastHttpContent.EMPTY_LAST_CONTENT);
        client.flush();
    }
}
