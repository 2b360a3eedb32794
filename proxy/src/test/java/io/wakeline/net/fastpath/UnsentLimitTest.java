package io.wakeline.net.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.epoll.Epoll;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.SocketBuffers;
import io.wakeline.net.WriteBufferBudget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The budget lends a quarter of itself, which is enough for one socket. */
class UnsentLimitTest {
    private static final int MIB = 1 << 20;

    @AutoClose
    private final Transport transport = new Transport(1, new SocketBudget(4096, 0), 4 * MIB);

    private final EventLoop loop = transport.loops().get(0);
    private final WriteBufferBudget budget = transport.kernelBuffers(loop);

    @AutoClose
    private ServerSocket server;

    @BeforeEach
    void listen() throws IOException {
        assumeTrue(Epoll.isAvailable());
        server = new ServerSocket();
        server.setReceiveBufferSize(16 * 1024);
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    private Channel connect() {
        return transport
                .client(loop)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(server.getLocalSocketAddress())
                .syncUninterruptibly()
                .channel();
    }

    private int limitAfter(Runnable action, Channel channel) {
        loop.submit(action).syncUninterruptibly();
        return channel.config().getOption(UnsentLimit.OPTION);
    }

    @Test
    void onlyWhatTheBudgetLendsIsRaised() {
        Channel one = connect();
        Channel other = connect();
        UnsentLimit first = new UnsentLimit(one, budget);
        UnsentLimit second = new UnsentLimit(other, budget);

        assertThat(limitAfter(first::raise, one)).isEqualTo(MIB);
        assertThat(limitAfter(second::raise, other)).isEqualTo(SocketBuffers.UNSENT_BYTES);

        loop.execute(first::release);
        assertThat(limitAfter(second::raise, other)).isEqualTo(MIB);
    }

    @Test
    void theRoomStaysBorrowedUntilThePeerHasRead() throws IOException {
        Channel channel = connect();
        UnsentLimit limit = new UnsentLimit(channel, budget);
        try (Socket peer = server.accept()) {
            loop.execute(limit::raise);
            channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[MIB / 2]));
            assertThat(limitAfter(limit::lowerIfUnused, channel)).isEqualTo(MIB);
            assertThat(budget.borrow(MIB)).isFalse();

            peer.getInputStream().skipNBytes(MIB / 2);
            await().until(() -> limitAfter(limit::lowerIfUnused, channel) == SocketBuffers.UNSENT_BYTES);
            assertThat(budget.borrow(MIB)).isTrue();
        }
    }
}
