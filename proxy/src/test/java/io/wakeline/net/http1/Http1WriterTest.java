package io.wakeline.net.http1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.wakeline.e2e.Waits;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test writes within one task, so that the event loop has no chance to notice what the peer does meanwhile. */
class Http1WriterTest {
    @AutoClose
    private final Transport transport = new Transport(1, new SocketBudget(16, 0));

    private final EventLoop loop = transport.loops().get(0);
    private final StringBuilder written = new StringBuilder();
    private Channel channel;
    private Http1Writer writer;

    @AutoClose
    private Socket peer;

    @BeforeEach
    void connect() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            channel = transport
                    .client(loop)
                    .option(ChannelOption.AUTO_READ, false)
                    .handler(new ChannelInboundHandlerAdapter())
                    .connect(server.getLocalSocketAddress())
                    .sync()
                    .channel();
            peer = server.accept();
        }
        peer.setSoTimeout((int) Waits.LIMIT.toMillis());
        writer = new Http1Writer(
                channel.pipeline().firstContext(), transport.writeBudget(loop).account(channel::close));
    }

    @Test
    void aSmallMessageNeverOvertakesWhatAFullSocketHasLeftWaiting() throws Exception {
        String early = loop.submit(() -> {
                    while (channel.isWritable()) {
                        writeNext();
                    }
                    String room = read(written.length() / 2);
                    writeNext();
                    writer.finish().addListener(sent -> channel.close());
                    return room;
                })
                .get();

        String received = early + read(Integer.MAX_VALUE);

        assertThat(received.length()).isEqualTo(written.length());
        assertThat(received.contentEquals(written)).as("in order").isTrue();
    }

    @Test
    void aWriteThatFailsClosesTheChannel() throws Exception {
        peer.setSoLinger(true, 0);

        boolean open = loop.submit(() -> {
                    peer.close();
                    long end = System.nanoTime() + Waits.LIMIT.toNanos();
                    while (channel.isOpen() && System.nanoTime() < end) {
                        writeNext();
                    }
                    return channel.isOpen();
                })
                .get();

        assertThat(open).isFalse();
    }

    /** Of an odd size, so that the socket fills up in the middle of one. */
    private void writeNext() {
        String message = "%1021d".formatted(written.length());
        written.append(message);
        writer.text(message).flush();
    }

    private String read(int bytes) throws IOException {
        return new String(peer.getInputStream().readNBytes(bytes), ISO_8859_1);
    }
}
