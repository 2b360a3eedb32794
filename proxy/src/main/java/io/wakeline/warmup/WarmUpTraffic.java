package io.wakeline.warmup;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The clients and the app of a warm-up, on loopback and on the calling thread. */
final class WarmUpTraffic implements AutoCloseable {
    private static final int CLIENTS = 16;
    private static final int REQUESTS_ON_A_CONNECTION = 16;

    /** One in so many responses closes its connection, so that the proxy keeps opening some. */
    private static final int CLOSING_RESPONSE = 61;

    /** What a client's socket has left to ask for. */
    private static final class Client {
        int requestsLeft = REQUESTS_ON_A_CONNECTION;
    }

    private final Selector selector = Selector.open();
    private final ServerSocketChannel app = ServerSocketChannel.open();
    private final ByteBuffer input = ByteBuffer.allocateDirect(4096);
    private final Random random = new Random(0);
    private int clients;
    private int answered;

    WarmUpTraffic() throws IOException {}

    /** Opens the app's port. */
    InetSocketAddress listen() throws IOException {
        app.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        app.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        return (InetSocketAddress) app.getLocalAddress();
    }

    /** How many requests have had their response. */
    int answered() {
        return answered;
    }

    /** Has a few clients connect, ask and leave. It returns early at the deadline, a reading of {@code nanoTime}. */
    void round(InetSocketAddress proxy, long deadline) throws IOException {
        for (; clients < CLIENTS; clients++) {
            // Without this, its port could not be bound by an app for a minute after the close.
            SocketChannel socket = SocketChannel.open().setOption(StandardSocketOptions.SO_REUSEADDR, true);
            Client client = new Client();
            SelectionKey key = watch(socket, client);
            if (socket.connect(proxy)) {
                ask(key, client);
            } else {
                key.interestOps(SelectionKey.OP_CONNECT);
            }
        }
        while (clients > 0 && deadline - System.nanoTime() > 0) {
            selector.select(100);
            for (SelectionKey key : selector.selectedKeys()) {
                serve(key);
            }
            selector.selectedKeys().clear();
        }
    }

    private SelectionKey watch(SocketChannel socket, @Nullable Client client) throws IOException {
        return socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, client);
    }

    private void serve(SelectionKey key) throws IOException {
        if (key.channel() instanceof SocketChannel socket) {
            if (key.attachment() instanceof Client client) {
                serveClient(key, socket, client);
            } else {
                serveApp(socket);
            }
        } else {
            SocketChannel accepted = app.accept();
            if (accepted != null) {
                watch(accepted, null);
            }
        }
    }

    private void serveApp(SocketChannel socket) throws IOException {
        if (socket.read(input.clear()) < 0) {
            // A reset frees the proxy's port at once.
            socket.setOption(StandardSocketOptions.SO_LINGER, 0).close();
        } else if (WarmUpMessages.ends(input)) {
            boolean last = random.nextInt(CLOSING_RESPONSE) == 0;
            socket.write((last ? WarmUpMessages.LAST_RESPONSE : any(WarmUpMessages.RESPONSES)).duplicate());
        }
    }

    private void serveClient(SelectionKey key, SocketChannel socket, Client client) throws IOException {
        if (key.isConnectable()) {
            socket.finishConnect();
            ask(key.interestOps(SelectionKey.OP_READ), client);
        } else if (socket.read(input.clear()) < 0) {
            throw new IOException("a request got no answer");
        } else if (WarmUpMessages.ends(input)) {
            answered++;
            if (client.requestsLeft > 0) {
                ask(key, client);
            } else {
                // Some leave with a reset.
                socket.setOption(StandardSocketOptions.SO_LINGER, random.nextBoolean() ? 0 : -1)
                        .close();
                clients--;
            }
        }
    }

    private void ask(SelectionKey key, Client client) throws IOException {
        boolean last = --client.requestsLeft == 0 && random.nextBoolean();
        ((SocketChannel) key.channel())
                .write((last ? WarmUpMessages.LAST_REQUEST : any(WarmUpMessages.REQUESTS)).duplicate());
    }

    private ByteBuffer any(List<ByteBuffer> messages) {
        return messages.get(random.nextInt(messages.size()));
    }

    @Override
    public void close() throws IOException {
        try (selector;
                app) {
            for (SelectionKey key : selector.keys()) {
                if (key.channel() instanceof SocketChannel socket && socket.isOpen()) {
                    socket.setOption(StandardSocketOptions.SO_LINGER, 0);
                }
                key.channel().close();
            }
        }
    }
}
