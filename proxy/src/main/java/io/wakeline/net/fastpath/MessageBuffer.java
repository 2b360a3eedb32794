package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.unix.Buffer;
import io.netty.channel.unix.Socket;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.FastThreadLocal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;

/**
 * The bytes of a small message while it is put together, in a plain array: each write to a Netty buffer checks its
 * bounds and its reference count. Nearly every message is sent before the next begins, so a few buffers for each
 * thread serve them all and stay in the processor's cache.
 */
public final class MessageBuffer {
    /** No larger one is kept, or sent from here. */
    private static final int KEPT_BYTES = 16 * 1024;

    private static final int KEPT_BUFFERS = 16;

    /** What one thread keeps. */
    private static final class Spares {
        final ByteBuffer direct = ByteBuffer.allocateDirect(KEPT_BYTES);
        long address;

        final ArrayDeque<MessageBuffer> buffers = new ArrayDeque<>();
    }

    private static final FastThreadLocal<Spares> SPARES = new FastThreadLocal<>() {
        @Override
        protected Spares initialValue() {
            return new Spares();
        }
    };

    private final Spares spares;
    private byte[] bytes = new byte[512];
    private int size;

    private MessageBuffer(Spares spares) {
        this.spares = spares;
    }

    /** An empty one, which belongs to the calling thread. */
    public static MessageBuffer take() {
        Spares spares = SPARES.get();
        MessageBuffer spare = spares.buffers.pollLast();
        return spare == null ? new MessageBuffer(spares) : spare;
    }

    /** It must not be used after this. */
    public void recycle() {
        size = 0;
        if (bytes.length <= KEPT_BYTES && spares.buffers.size() < KEPT_BUFFERS) {
            spares.buffers.addLast(this);
        }
    }

    public int size() {
        return size;
    }

    /** One byte for each char. */
    @SuppressWarnings("deprecation") // It is the one way to copy a string's Latin-1 bytes that allocates nothing.
    public void append(CharSequence text) {
        if (text instanceof AsciiString ascii) {
            append(ascii.array(), ascii.arrayOffset(), ascii.length());
        } else {
            String string = text.toString();
            int at = reserve(string.length());
            string.getBytes(0, string.length(), bytes, at);
        }
    }

    public void append(char first, char second) {
        int at = reserve(2);
        bytes[at] = (byte) first;
        bytes[at + 1] = (byte) second;
    }

    /** Copies what is readable, and leaves it so. */
    public void append(ByteBuf from) {
        int at = reserve(from.readableBytes());
        from.getBytes(from.readerIndex(), bytes, at, size - at);
    }

    void append(byte[] from, int offset, int length) {
        int at = reserve(length);
        System.arraycopy(from, offset, bytes, at, length);
    }

    void appendLowerCase(byte[] from, int offset, int length) {
        int at = reserve(length);
        for (int i = 0; i < length; i++) {
            bytes[at + i] = (byte) AsciiString.toLowerCase((char) from[offset + i]);
        }
    }

    /** The lowest eight bits. */
    void appendByte(int value) {
        int at = reserve(1);
        bytes[at] = (byte) value;
    }

    /** In network order, as is the next. */
    void appendInt(int value) {
        int at = reserve(Integer.BYTES);
        setShort(at, value >> 16);
        setShort(at + 2, value);
    }

    void setShort(int at, int value) {
        bytes[at] = (byte) (value >> 8);
        bytes[at + 1] = (byte) value;
    }

    /** Puts the first letter of each word, between hyphens, in upper case, from this index on. */
    public void capitalise(int from) {
        for (int i = from; i < size; i++) {
            if ((i == from || bytes[i - 1] == '-') && bytes[i] >= 'a' && bytes[i] <= 'z') {
                bytes[i] = (byte) (bytes[i] - ('a' - 'A'));
            }
        }
    }

    /** Returns where the new bytes go. */
    private int reserve(int more) {
        int at = size;
        size += more;
        if (size > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size, 2 * bytes.length));
        }
        return at;
    }

    /** Drops what the socket takes. */
    void sendTo(Socket socket) throws IOException {
        if (size > KEPT_BYTES) {
            return;
        }
        if (spares.address == 0) {
            spares.address = Buffer.memoryAddress(spares.direct); // It may need the native library, as a socket does.
        }
        spares.direct.put(0, bytes, 0, size);
        int sent = socket.sendAddress(spares.address, 0, size);
        size -= sent;
        if (size > 0) {
            System.arraycopy(bytes, sent, bytes, 0, size);
        }
    }

    public ByteBuf copy(ByteBufAllocator allocator) {
        return allocator.ioBuffer(size).writeBytes(bytes, 0, size);
    }
}
