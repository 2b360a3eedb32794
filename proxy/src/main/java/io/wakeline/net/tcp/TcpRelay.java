package io.wakeline.net.tcp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.util.concurrent.Future;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.BodySplicer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Passes bytes both ways between a client and an instance, until both have ended their streams or one breaks off. A FIN
 * is passed on as a FIN and a reset as a reset, so that a cut stream never looks complete.
 *
 * <p>Both sockets belong to one event loop, and so does this. It ends once, and tells its listener unless it was {@link
 * #cut}.
 */
public final class TcpRelay {
    /** What happens to a relay. */
    public interface Listener {
        /** Bytes have moved. */
        void active();

        /** Both have ended their streams. */
        void completed();

        void clientLeft();

        void instanceFailed();

        /** What waits for a slow reader must make room. */
        void overflowed();
    }

    /** What the relays of one event loop share. */
    public record Resources(WriteBufferBudget writeBudget, WriteBufferBudget kernelBuffers, BodySplicer splicer) {}

    private static final int CHECK_SECONDS = 1;

    private final Listener listener;
    private final Channel clientChannel;
    private final RelaySocket client;
    private final RelaySocket instance;
    private @Nullable Future<?> halfClosedCheck;
    private boolean clientSpokeLast;
    private boolean ended;

    /** Takes over two sockets that allow half closure and have empty pipelines. */
    public TcpRelay(Channel client, Channel instance, Resources resources, Listener listener) {
        this.listener = listener;
        this.clientChannel = client;
        this.client = new RelaySocket(this, client, resources);
        this.instance = new RelaySocket(this, instance, resources);
    }

    /** Begins with what the client has sent so far, and whether that was all. */
    public void start(ByteBuf sent, boolean clientEnded) {
        client.reading(true);
        if (sent.isReadable()) {
            client.forward(sent);
        } else {
            sent.release();
        }
        if (clientEnded) {
            client.endInput();
        }
    }

    /** Whether the client may be waiting for an answer. */
    public boolean clientSpokeLast() {
        return clientSpokeLast;
    }

    /** Resets both connections. */
    public void cut() {
        close(true);
    }

    RelaySocket otherThan(RelaySocket socket) {
        return socket == client ? instance : client;
    }

    boolean ended() {
        return ended;
    }

    void moved(RelaySocket from) {
        clientSpokeLast = from == client;
        listener.active();
    }

    void drained() {
        listener.active();
    }

    /** A peer that has closed for good looks like one that waits for the rest, until a keep-alive probe is refused. */
    void halfClosed(RelaySocket socket) {
        if (!ended && halfClosedCheck == null) {
            Runnable check = () -> {
                if (socket.hasFailed()) {
                    socket.writeFailed();
                }
            };
            halfClosedCheck = clientChannel
                    .eventLoop()
                    .scheduleWithFixedDelay(check, CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
        }
    }

    void complete() {
        if (close(false)) {
            listener.completed();
        }
    }

    void broke(RelaySocket socket, boolean reset) {
        if (!close(reset)) {
            return;
        }
        if (socket == client) {
            listener.clientLeft();
        } else if (reset && !client.inputEnded()) {
            listener.instanceFailed();
        } else {
            // One side had closed in good order. Postgres, for one, then resets, since it leaves TLS's close_notify
            // unread.
            listener.completed();
        }
    }

    void overflow() {
        if (close(true)) {
            listener.overflowed();
        }
    }

    private boolean close(boolean reset) {
        if (ended) {
            return false;
        }
        ended = true;
        if (halfClosedCheck != null) {
            halfClosedCheck.cancel(false);
        }
        client.close(reset);
        instance.close(reset);
        return true;
    }
}
