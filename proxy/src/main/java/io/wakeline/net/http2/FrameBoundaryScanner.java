package io.wakeline.net.http2;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2FrameTypes;

/** Follows the frame boundaries in what an HTTP/2 client sends, however it is split, and looks at nothing else. */
final class FrameBoundaryScanner {
    private static final int LENGTH_BYTES = 3;
    private static final int PREFACE_BYTES = 24;

    private int payloadLeft = PREFACE_BYTES;
    private int headerSeen;
    private int length;
    private int frames;

    /** How many frames have begun. It wraps around. */
    int frames() {
        return frames;
    }

    /**
     * Passes over the readable bytes until {@code maxFrames} more frames are complete, and returns how many bytes that
     * is. One reset may follow them, so that a stream that is given up at once does not start in between.
     */
    int advance(ByteBuf bytes, int maxFrames) {
        int first = frames;
        int end = bytes.writerIndex();
        int at = bytes.readerIndex();
        while (at < end) {
            if (payloadLeft > 0) {
                int skipped = Math.min(payloadLeft, end - at);
                payloadLeft -= skipped;
                at += skipped;
            } else if (headerSeen == 0 && frames - first >= maxFrames + (isReset(bytes, at) ? 1 : 0)) {
                break;
            } else {
                headerByte(bytes.getUnsignedByte(at++));
            }
        }
        return at - bytes.readerIndex();
    }

    private static boolean isReset(ByteBuf bytes, int at) {
        return at + LENGTH_BYTES < bytes.writerIndex()
                && bytes.getByte(at + LENGTH_BYTES) == Http2FrameTypes.RST_STREAM;
    }

    private void headerByte(int value) {
        frames += headerSeen == 0 ? 1 : 0;
        length = headerSeen < LENGTH_BYTES ? length << 8 | value : length;
        if (++headerSeen == Http2CodecUtil.FRAME_HEADER_LENGTH) {
            payloadLeft = length;
            headerSeen = 0;
            length = 0;
        }
    }
}
