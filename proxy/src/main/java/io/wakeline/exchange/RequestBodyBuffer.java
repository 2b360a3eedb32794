package io.wakeline.exchange;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.LastHttpContent;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The start of a request's body or of a TCP stream, kept until an instance has taken it for good.
 *
 * <p>While the request is held, reading goes on up to a limit, because a client's leaving shows only behind the bytes
 * it sent. The bytes are copied: a slice of one byte would pin a whole read buffer for as long as it is kept.
 */
final class RequestBodyBuffer {
    static final int LIMIT = 64 * 1024;

    /** How much of a body is remembered for an instance that may yet refuse it unprocessed. */
    private static final int REPLAY_BYTES = 256 * 1024;

    /** Of a request that is connecting, this much is part of what each socket may take. */
    private static final int FREE_BYTES = 4096;

    private static final int TRAILER_OVERHEAD_BYTES = 128;
    private static final byte[] NOTHING = {};

    private final long length;
    private byte[] kept = NOTHING;
    private int size;
    private int charged;
    private @Nullable LastHttpContent end;
    private boolean replayable = true;

    /** {@code length} is the one that the request states. */
    RequestBodyBuffer(long length) {
        this.length = length;
    }

    /** Takes over a piece for which there is no instance yet. */
    void keep(HttpContent content) {
        copy(content);
        content.release();
    }

    /** Sees a piece on its way to an instance. */
    void copyForReplay(HttpContent content, UpstreamSide upstream) {
        int total = size + content.content().readableBytes();
        if (replayable && total > size && (total > REPLAY_BYTES || !upstream.mayReplay(total))) {
            discard();
        }
        if (replayable) {
            copy(content);
        }
    }

    private void copy(HttpContent content) {
        ByteBuf bytes = content.content();
        int more = bytes.readableBytes();
        if (more > 0) {
            if (size + more > kept.length) {
                long doubled = Math.min(2L * kept.length, length == RequestHead.UNKNOWN_LENGTH ? REPLAY_BYTES : length);
                kept = Arrays.copyOf(kept, (int) Math.max(size + more, doubled));
            }
            bytes.getBytes(bytes.readerIndex(), kept, size, more);
            size += more;
        }
        if (content instanceof LastHttpContent last) {
            end = last.trailingHeaders().isEmpty()
                    ? LastHttpContent.EMPTY_LAST_CONTENT
                    : new DefaultLastHttpContent(Unpooled.EMPTY_BUFFER, last.trailingHeaders());
        }
    }

    /** Charges for what has arrived, not for what might. Returns false if there is no memory for it. */
    boolean charge(RevisionQueue queue, QueueEntry entry, boolean held) {
        int bytes = kept.length;
        if (end != null && !end.trailingHeaders().isEmpty()) {
            for (Map.Entry<String, String> field : end.trailingHeaders()) {
                bytes += TRAILER_OVERHEAD_BYTES
                        + field.getKey().length()
                        + field.getValue().length();
            }
        }
        if (bytes <= charged || (!held && bytes <= FREE_BYTES)) {
            return true;
        }
        charged = bytes;
        return queue.chargeBody(entry, bytes);
    }

    /** An instance has taken it, and what is still kept is charged to its connection. */
    void refund(RevisionQueue queue, QueueEntry entry) {
        if (charged > 0) {
            charged = 0;
            queue.chargeBody(entry, 0);
        }
    }

    /** Whether more is to come, and would be kept. */
    boolean awaited() {
        return end == null && size < LIMIT;
    }

    boolean full() {
        return end == null && size >= LIMIT;
    }

    /** Its length, if all of it is here and it has no trailers. */
    long length() {
        return replayable && end != null && end.trailingHeaders().isEmpty() ? size : RequestHead.UNKNOWN_LENGTH;
    }

    /** Whether all that the client has sent could be sent again. */
    boolean replayable() {
        return replayable;
    }

    void sendTo(UpstreamSide upstream) {
        if (size > 0) {
            byte[] bytes = Arrays.copyOf(kept, size);
            if (!upstream.mayReplay(bytes.length)) {
                discard();
            }
            upstream.send(new DefaultHttpContent(Unpooled.wrappedBuffer(bytes)));
        }
        if (end != null) {
            upstream.send(end);
        }
    }

    /** Gives up all that it has, for an instance that will not refuse it. */
    ByteBuf take() {
        ByteBuf bytes = Unpooled.wrappedBuffer(kept, 0, size);
        discard();
        return bytes;
    }

    void discard() {
        kept = NOTHING;
        size = 0;
        replayable = false;
    }
}
