package io.wakeline.net.fastpath;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;
import io.wakeline.net.WriteBufferBudget;
import org.jspecify.annotations.Nullable;

/**
 * Sizes one socket's reads by what the last ones brought, but keeps them small under memory pressure. It stops reading
 * at a body that is to be spliced, so as not to copy it, and then expects the next response to be another such.
 */
final class ReadSizer extends RecvByteBufAllocator.DelegatingHandle implements RecvByteBufAllocator.ExtendedHandle {
    /** What a held body is charged for. */
    static final int CLIENT_BYTES = 64 * 1024;

    /** Four times Netty's own. Each read of a large body becomes a write, and a write's cost is mostly fixed. */
    static final int INSTANCE_BYTES = 256 * 1024;

    private static final int UNDER_PRESSURE_BYTES = 8 * 1024;
    private static final int USUAL_HEAD_BYTES = 2048;

    private final RecvByteBufAllocator.ExtendedHandle adaptive;
    private final WriteBufferBudget budget;
    private final @Nullable BodySplicer splicer;
    private boolean lastWasSpliced;

    private ReadSizer(
            RecvByteBufAllocator.ExtendedHandle adaptive, WriteBufferBudget budget, @Nullable BodySplicer splicer) {
        super(adaptive);
        this.adaptive = adaptive;
        this.budget = budget;
        this.splicer = splicer;
    }

    static RecvByteBufAllocator allocator(int maxBytes, WriteBufferBudget budget, @Nullable BodySplicer splicer) {
        // A bare allocator reads once for each event. 16 is the number that Netty gives a socket's own.
        RecvByteBufAllocator adaptive = new AdaptiveRecvByteBufAllocator(64, 2048, maxBytes).maxMessagesPerRead(16);
        return () -> new ReadSizer((RecvByteBufAllocator.ExtendedHandle) adaptive.newHandle(), budget, splicer);
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator allocator) {
        if (splicer != null) {
            splicer.spliceStarted = false;
        }
        return lastWasSpliced
                ? allocator.ioBuffer(USUAL_HEAD_BYTES)
                : allocator.ioBuffer(budget.underPressure() ? Math.min(guess(), UNDER_PRESSURE_BYTES) : guess());
    }

    @Override
    public boolean continueReading(UncheckedBooleanSupplier maybeMore) {
        lastWasSpliced = splicer != null && splicer.spliceStarted;
        return !lastWasSpliced && adaptive.continueReading(maybeMore);
    }
}
