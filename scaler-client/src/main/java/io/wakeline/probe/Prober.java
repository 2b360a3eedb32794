package io.wakeline.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http2.DefaultHttp2GoAwayFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.wakeline.probe.ProbeResult.Outcome;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * Runs probes, each on a new connection: in a pool one would queue behind those that a frozen app has left unanswered.
 * It follows no redirect. Any thread may call. Results arrive on the prober's one thread, which must not be blocked.
 */
public final class Prober {
    /** How long a probe with a request waits for its connection. A new probe is quicker than a SYN sent again. */
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(1);

    private static final int MAX_HEAD_BYTES = 64 * 1024;
    private static final HttpDecoderConfig HTTP1 = new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_HEAD_BYTES)
            .setMaxHeaderSize(MAX_HEAD_BYTES)
            .setStrictLineParsing(false);

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("wakeline-probe", true), NioIoHandler.newFactory());
    private @Nullable SslContext tls;

    /** Probes a socket of its own, so that a wake does not wait for classes to load or code to compile. It blocks. */
    public void warmUp(int probes) {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout((int) CONNECT_TIMEOUT.toMillis());
            Probe get = new Probe(Probe.Kind.HTTP, "/", List.of(Map.entry("Host", "localhost")), true);
            for (int i = 0; i < probes; i++) {
                CompletableFuture<ProbeResult> result =
                        probe((InetSocketAddress) server.getLocalSocketAddress(), get, CONNECT_TIMEOUT);
                try (Socket socket = server.accept()) {
                    socket.getOutputStream().write("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n".getBytes(US_ASCII));
                    if (result.join().outcome() != Outcome.ANSWERED) {
                        return;
                    }
                }
            }
        } catch (IOException ignored) {
            // Real probes are then slower, and no more.
        }
    }

    public CompletableFuture<Boolean> accepts(InetSocketAddress address, Duration timeout) {
        return probe(address, Probe.CONNECT, timeout).thenApply(ProbeResult::connected);
    }

    /** Completes normally within the timeout. Cancelling it before that closes the connection. */
    public CompletableFuture<ProbeResult> probe(InetSocketAddress address, Probe probe, Duration timeout) {
        CompletableFuture<ProbeResult> result = new CompletableFuture<>();
        Duration connectTimeout = probe.kind() == Probe.Kind.TCP ? timeout : CONNECT_TIMEOUT;
        new Bootstrap()
                .group(loop)
                .channelFactory(NioSocketChannel::new)
                .disableResolver()
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) connectTimeout.toMillis())
                .handler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) throws SSLException {
                        Future<?> timer = loop.schedule(() -> expire(channel, result), timeout.toNanos(), NANOSECONDS);
                        result.whenCompleteAsync(
                                (ended, cancelled) -> {
                                    timer.cancel(false);
                                    close(channel, probe.drain() && cancelled == null);
                                },
                                loop);
                        addHandlers(channel, probe, result);
                    }
                })
                .connect(address)
                .addListener(connect -> {
                    Throwable cause = connect.cause();
                    if (cause != null) {
                        boolean refused =
                                cause instanceof ConnectException && !(cause instanceof ConnectTimeoutException);
                        result.complete(ProbeResult.of(refused ? Outcome.REFUSED : Outcome.UNREACHABLE));
                    }
                });
        return result;
    }

    private void addHandlers(SocketChannel channel, Probe probe, CompletableFuture<ProbeResult> result)
            throws SSLException {
        if (probe.kind() == Probe.Kind.HTTPS) {
            channel.pipeline().addLast(tlsHandler(channel, probe.serverName()));
        }
        if (probe.kind() == Probe.Kind.H2C || probe.kind() == Probe.Kind.GRPC_HEALTH) {
            Http2FrameCodecBuilder http2 = Http2FrameCodecBuilder.forClient()
                    .initialSettings(new Http2Settings().pushEnabled(false).maxHeaderListSize(MAX_HEAD_BYTES))
                    .validateHeaders(false);
            channel.pipeline().addLast(http2.build(), new Http2MultiplexHandler(new ChannelInboundHandlerAdapter()));
        } else if (probe.kind() != Probe.Kind.TCP) {
            channel.pipeline().addLast(new HttpRequestEncoder(), new HttpResponseDecoder(HTTP1));
        }
        channel.pipeline().addLast(new ProbeHandler(probe, result));
    }

    private SslHandler tlsHandler(SocketChannel channel, @Nullable String serverName) throws SSLException {
        SslHandler handler = tls().newHandler(channel.alloc());
        // Given as the peer's host instead, a name without a dot would not be sent.
        SSLParameters parameters = handler.engine().getSSLParameters();
        parameters.setServerNames(serverNames(serverName));
        handler.engine().setSSLParameters(parameters);
        return handler;
    }

    /** An address is no server name (RFC 6066, 3), and the JDK refuses some hosts, such as one with an underscore. */
    private static List<SNIServerName> serverNames(@Nullable String name) {
        try {
            return name == null || NetUtil.isValidIpV4Address(name) ? List.of() : List.of(new SNIHostName(name));
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }

    /** Made on first use, since most installations never need it. */
    private SslContext tls() throws SSLException {
        if (tls == null) {
            tls = SslContextBuilder.forClient()
                    .trustManager(InsecureTrustManagerFactory.INSTANCE)
                    .endpointIdentificationAlgorithm(null)
                    .build();
        }
        return tls;
    }

    private static void expire(SocketChannel channel, CompletableFuture<ProbeResult> result) {
        result.complete(ProbeResult.of(channel.isActive() ? Outcome.NO_ANSWER : Outcome.UNREACHABLE));
    }

    private void close(SocketChannel channel, boolean drain) {
        if (!drain || !channel.isActive()) {
            channel.close();
            return;
        }
        if (channel.pipeline().get(Http2MultiplexHandler.class) != null) {
            // The way to end an HTTP/2 connection that apps do not log.
            channel.writeAndFlush(new DefaultHttp2GoAwayFrame(Http2Error.NO_ERROR))
                    .addListener(sent -> channel.shutdownOutput());
        }
        loop.schedule(() -> channel.close(), 1, SECONDS);
    }
}
