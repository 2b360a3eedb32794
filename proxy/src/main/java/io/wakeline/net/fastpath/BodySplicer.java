package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.codec.http.HttpMessage;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Moves large HTTP/1 bodies and TCP streams from socket to socket inside the kernel, which saves copying them in and
 * out. Each event loop has one, which belongs to it.
 *
 * <p>It is only ever a short cut. It takes the place of a read while the receiver keeps up, and leaves all else to the
 * usual path: a slow receiver, an error, a socket's end. So backpressure and failures are handled in one place.
 */
public final class BodySplicer {
    /** Where a body goes. */
    public interface Sink {
        /** The socket that takes the body's next bytes just as they are, or null if they must go the usual way. */
        @Nullable
        Channel spliceTarget();

        /** Up to so many bytes are about to leave the sender's socket without a read. */
        void splicing(long bytes);
    }

    /** What a body or a stream is taken from. */
    public interface Source {
        /** What is still to come of it. At zero, splicing stops. */
        long remaining();

        /** So many bytes of the body, which follow all that the reader has, went to their receiver another way. */
        void bypassed(long count);

        /** The sender has reset the connection. The next read finds only an end, which a body's length shows up. */
        default void reset() {}
    }

    /** The reader of HTTP/1 messages. */
    public interface Parser extends Source {
        /**
         * Keeps the parser from reading the body of the head just given out. Returns false, and does nothing, unless it
         * has a stated length of at least {@code minBytes}.
         */
        boolean bypassParser(HttpMessage head, long minBytes);
    }

    private record Body(UnixChannel from, Source reader, Sink sink) {}

    /** A body that one read can take whole is cheaper to copy. */
    private static final int MIN_BYTES = 128 * 1024;

    /** The most that is left to wait in memory when the receiver's socket turns out to be full. */
    private static final int FILL_BYTES = 512 * 1024;

    /** How often the pipe is filled before other sockets get their turn. */
    private static final int FILLS = 32;

    private final IdentityHashMap<FileDescriptor, Body> bodies = new IdentityHashMap<>();
    private final SplicePipe pipe = new SplicePipe();
    private long spliced;

    /** Whether the current read has brought a head whose body is spliced. {@link ReadSizer} clears it. */
    boolean spliceStarted;

    BodySplicer() {}

    /** Splices the body that follows {@code head}, which the reader has just given out, if it is long enough. */
    public void offer(Channel from, Parser reader, HttpMessage head, Sink sink) {
        if (from instanceof UnixChannel && reader.bypassParser(head, MIN_BYTES)) {
            follow(from, reader, sink);
        }
    }

    /** Splices what comes next from a socket, for as long as its source says that more remains. */
    public void follow(Channel from, Source source, Sink sink) {
        if (from instanceof UnixChannel socket) {
            bodies.put(socket.fd(), new Body(socket, source, sink));
            spliceStarted = true;
        }
    }

    /** How many bytes have taken the short cut. */
    public long spliced() {
        return spliced;
    }

    void forget(FileDescriptor socket) {
        if (!bodies.isEmpty()) {
            bodies.remove(socket);
        }
    }

    void close() {
        pipe.close();
    }

    /** Returns false if the channel is to read for itself. */
    boolean trySplice(FileDescriptor readable) {
        Body body = bodies.isEmpty() ? null : bodies.get(readable);
        if (body == null) {
            return false;
        }
        if (body.reader().remaining() == 0) {
            bodies.remove(readable);
            return false;
        }
        try {
            return body.sink().spliceTarget() instanceof UnixChannel to && move(body, to);
        } catch (Throwable thrown) {
            body.from().pipeline().fireExceptionCaught(thrown); // As after a read that throws.
            return true;
        }
    }

    private boolean move(Body body, UnixChannel to) {
        long left = body.reader().remaining();
        long sent = 0;
        long announced = 0;
        try {
            for (int i = 0; i < FILLS && sent < left && pipe.isEmpty(); i++) {
                // A fill of small pages takes only 64 KiB, and the sink makes a system call for each announcement.
                if (announced - sent < Math.min(left - sent, MIN_BYTES)) {
                    announced = Math.min(left, sent + FILL_BYTES);
                    body.sink().splicing(announced - sent);
                }
                if (!pipe.fill(body.from().fd(), announced - sent)) {
                    break;
                }
                sent += pipe.drainTo(to.fd());
            }
            if (sent == 0 && pipe.isEmpty()) {
                bodies.remove(body.from().fd()); // It has ended or failed, or this kernel does not splice.
                return false;
            }
            if (sent + pipe.bytes() == left) {
                pipe.fill(body.from().fd(), 1); // As a read would, find what an app has sent beyond its stated length.
            }
            spliced += sent;
            body.reader().bypassed(sent);
            ByteBuf rest = pipe.readRest(body.from().alloc());
            body.from().pipeline().fireChannelRead(rest).fireChannelReadComplete();
            return true;
        } finally {
            if (!pipe.isEmpty()) {
                pipe.close(); // One client's bytes must never reach the next.
            }
            if (pipe.takeReset()) {
                body.reader().reset();
            }
        }
    }
}
