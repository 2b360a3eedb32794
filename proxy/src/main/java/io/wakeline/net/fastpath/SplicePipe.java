package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.epoll.Native;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pipe that splice(2) needs between two sockets, opened on first use. Belongs to one thread.
 *
 * <p>A socket that fails here only moves nothing. The next plain read or write meets its end, and reports that.
 */
final class SplicePipe {
    private static final long NO_OFFSET = -1;

    private record Ends(FileDescriptor read, FileDescriptor write) {}

    private @Nullable Ends ends;
    private int bytes;
    private boolean reset;

    boolean isEmpty() {
        return bytes == 0;
    }

    int bytes() {
        return bytes;
    }

    /** Takes what has arrived, as far as it fits, and returns whether it now has anything. */
    boolean fill(FileDescriptor socket, long maxBytes) {
        try {
            if (ends == null) {
                FileDescriptor[] both = FileDescriptor.pipe();
                ends = new Ends(both[0], both[1]);
            }
            bytes += splice(socket, ends.write(), maxBytes);
        } catch (IOException failed) {
            if (failed instanceof Errors.NativeIoException error
                    && error.expectedErr() == Errors.ERRNO_ECONNRESET_NEGATIVE) {
                reset = true;
            }
            return false;
        }
        return bytes > 0;
    }

    /** Whether a fill has met a reset. A socket reports one only once. */
    boolean takeReset() {
        boolean met = reset;
        reset = false;
        return met;
    }

    /** Returns how many bytes the socket took. */
    int drainTo(FileDescriptor socket) {
        try {
            int taken = splice(Objects.requireNonNull(ends).read(), socket, bytes);
            bytes -= taken;
            return taken;
        } catch (IOException failed) {
            return 0;
        }
    }

    /** Empties the pipe into a buffer. */
    ByteBuf readRest(ByteBufAllocator allocator) {
        if (bytes == 0) {
            return Unpooled.EMPTY_BUFFER;
        }
        ByteBuf rest = allocator.directBuffer(bytes);
        try {
            ByteBuffer room = rest.nioBuffer(0, bytes);
            if (Objects.requireNonNull(ends).read().read(room, room.position(), room.limit()) != bytes) {
                throw new IOException("a pipe gave back less than it took");
            }
        } catch (IOException e) {
            rest.release();
            throw new UncheckedIOException(e);
        }
        rest.writerIndex(bytes);
        bytes = 0;
        return rest;
    }

    /** Drops what is in it. The next use opens another. */
    void close() {
        Ends open = ends;
        ends = null;
        bytes = 0;
        if (open != null) {
            close(open.read());
            close(open.write());
        }
    }

    private static void close(FileDescriptor end) {
        try {
            end.close();
        } catch (IOException e) {
            // Linux frees the descriptor whatever close(2) returns.
        }
    }

    /** Zero both if it would block and at a socket's end. */
    private static int splice(FileDescriptor from, FileDescriptor to, long maxBytes) throws IOException {
        return Native.splice(
                from.intValue(), NO_OFFSET, to.intValue(), NO_OFFSET, Math.min(maxBytes, Integer.MAX_VALUE));
    }
}
