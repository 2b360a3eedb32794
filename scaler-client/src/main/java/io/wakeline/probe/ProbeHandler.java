package io.wakeline.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.StringValue;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.util.ReferenceCountUtil;
import io.wakeline.probe.ProbeResult.Outcome;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Sends a probe's request on a connection or an HTTP/2 stream, and completes the result as soon as that is known. */
final class ProbeHandler extends SimpleChannelInboundHandler<Object> {
    /** The status that Netty gives a response whose first line is not HTTP. */
    private static final int NOT_HTTP = 999;

    /** For HTTP/2 streams: Netty's codec never releases the buffer of a response that lacks a status. */
    private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false);

    private final Probe probe;
    private final CompletableFuture<ProbeResult> result;
    private final Map<String, String> headers = new HashMap<>();
    private final StringBuilder body = new StringBuilder();
    private int status;

    ProbeHandler(Probe probe, CompletableFuture<ProbeResult> result) {
        this.probe = probe;
        this.result = result;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        Channel channel = context.channel();
        if (channel.localAddress().equals(channel.remoteAddress())) {
            // The kernel picked the very port as the source, and the socket reached itself (RFC 9293, 3.5).
            // A reset leaves no TIME_WAIT behind to keep the app from binding.
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
            finish(Outcome.REFUSED);
            channel.close();
        } else if (probe.kind() == Probe.Kind.TCP) {
            finish(Outcome.ANSWERED);
        } else if (channel.pipeline().get(Http2MultiplexHandler.class) != null) {
            Channel stream = new Http2StreamChannelBootstrap(channel)
                    .option(ChannelOption.ALLOCATOR, HEAP)
                    .open()
                    .syncUninterruptibly()
                    .getNow();
            stream.pipeline()
                    .addLast(new Http2StreamFrameToHttpObjectCodec(false, false), new ProbeHandler(probe, result));
            send(stream);
        } else {
            send(channel);
        }
    }

    private void send(Channel channel) {
        FullHttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/");
        probe.headers().forEach(header -> request.headers().add(header.getKey(), header.getValue()));
        request.headers().set("Connection", "close"); // The HTTP/2 codec drops it.
        if (probe.kind() == Probe.Kind.GRPC_HEALTH) {
            request.setMethod(HttpMethod.POST).setUri(Probe.GRPC_HEALTH_PATH);
            request.headers().set("content-type", "application/grpc").set("te", "trailers");
            // A gRPC frame with a HealthCheckRequest, which has the wire format of a StringValue. An empty one
            // is no bytes, and spares a wake the loading of protobuf.
            byte[] message = probe.target().isEmpty()
                    ? new byte[0]
                    : StringValue.of(probe.target()).toByteArray();
            request.content().writeByte(0).writeInt(message.length).writeBytes(message);
        } else {
            request.setUri(probe.target());
        }
        channel.writeAndFlush(request).addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpResponse head && !result.isDone()) {
            readHead(head);
        }
        // An interim response, such as 103 Early Hints, leaves the status at 0.
        if (message instanceof HttpContent piece && status != 0 && !result.isDone()) {
            body.append(piece.content().toString(ISO_8859_1));
            if (piece instanceof LastHttpContent last) {
                keep(last.trailingHeaders());
            }
            int limit = probe.kind() == Probe.Kind.GRPC_HEALTH ? ProbeResult.SERVING.length() : probe.bodyLimit();
            if (piece instanceof LastHttpContent || body.length() > limit) {
                finish(piece.decoderResult().isFailure() ? Outcome.MALFORMED : Outcome.ANSWERED);
            }
        }
    }

    private void readHead(HttpResponse head) {
        int code = head.status().code();
        boolean malformed = head.decoderResult().isFailure();
        if (malformed && (code == NOT_HTTP || code < 200)) {
            finish(Outcome.NO_ANSWER);
        } else if (code >= 200 || code == 101) {
            status = code;
            keep(head.headers());
            boolean awaitsBody = probe.bodyLimit() > 0 && code == 200 && !malformed;
            if (probe.kind() != Probe.Kind.GRPC_HEALTH && !awaitsBody) {
                finish(malformed ? Outcome.MALFORMED : Outcome.ANSWERED);
            }
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof Http2ResetFrame reset) {
            // A refused stream is HTTP/2's way to say "not now" (RFC 9113, 8.7).
            boolean refused = reset.errorCode() == Http2Error.REFUSED_STREAM.code();
            status = refused ? 503 : 0;
            finish(refused ? Outcome.ANSWERED : Outcome.RESET);
        }
        ReferenceCountUtil.release(event);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        result.complete(ProbeResult.of(Outcome.NO_ANSWER));
    }

    /** An app that is starting may break off at any point. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        result.complete(ProbeResult.of(Outcome.NO_ANSWER));
        context.close();
    }

    private void keep(HttpHeaders fields) {
        fields.forEach(field -> headers.putIfAbsent(field.getKey().toLowerCase(Locale.ROOT), field.getValue()));
    }

    private void finish(Outcome outcome) {
        result.complete(new ProbeResult(outcome, status, Map.copyOf(headers), body.toString()));
    }
}
