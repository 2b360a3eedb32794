package io.wakeline.net.tcp;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.DuplexChannel;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.DirectWriter;
import org.jspecify.annotations.Nullable;

/** Writes to one socket of a relay, and accounts for what has to wait. Belongs to its channel's event loop. */
final class RelayWriter extends DirectWriter {
    private final WriteBufferBudget.Account account;
    private final Runnable failed;

    RelayWriter(ChannelHandlerContext context, WriteBufferBudget.Account account, Runnable failed) {
        super(context);
        this.account = account;
        this.failed = failed;
    }

    /** Takes over the bytes. */
    void write(ByteBuf bytes) {
        if (!bytes.isReadable() || sendDirectly(bytes)) {
            bytes.release();
            return;
        }
        // A few bytes keep the whole of their read buffer.
        int size = bytes.capacity() + WriteBufferBudget.BYTES_FOR_A_WRITE;
        account.add(size);
        context.writeAndFlush(bytes).addListener(written -> {
            account.remove(size);
            if (!written.isSuccess()) {
                failed.run();
            }
        });
    }

    /** Sends a FIN behind what waits, and then calls back, also if that has failed. */
    void end(Runnable ended) {
        context.writeAndFlush(Unpooled.EMPTY_BUFFER)
                .addListener(written ->
                        ((DuplexChannel) context.channel()).shutdownOutput().addListener(sent -> ended.run()));
    }

    /** The socket, if the next bytes would reach it at once. What it then refuses has to wait in memory. */
    @Nullable
    Channel spliceTarget() {
        return !account.underPressure() && nothingWaits() ? context.channel() : null;
    }
}
