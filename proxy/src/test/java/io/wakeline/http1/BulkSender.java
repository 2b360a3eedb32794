package io.wakeline.http1;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends one block over and over on another thread, to show that a peer who does not read stops the sender. */
final class BulkSender {
    static final String BLOCK = "0123456789abcdef".repeat(4096);

    /** 256 MiB, far more than the kernel buffers on two connections. */
    private static final int MAX_BLOCKS = 4096;

    private final AtomicInteger sent = new AtomicInteger();
    private final Future<Integer> sending;
    private final String block;
    private volatile boolean stopped;

    BulkSender(RawConnection from, String block) {
        this.block = block;
        sending = RawConnection.inBackground(() -> {
            while (!stopped && sent.get() < MAX_BLOCKS) {
                sent.incrementAndGet();
                from.send(block);
            }
            return sent.get();
        });
    }

    /** Waits until the sender is stuck, and returns the number of blocks that it has begun. */
    int awaitStall() {
        AtomicInteger before = new AtomicInteger();
        await().until(() -> before.getAndSet(sent.get()) == sent.get() && sent.get() > 0);
        stopped = true;
        assertThat(sent.get()).as("blocks sent to a peer who does not read").isLessThan(MAX_BLOCKS / 4);
        return sent.get();
    }

    /** Waits for the stall, then reads everything at the other end. */
    void stallsUntilReadBy(RawConnection reader) throws Exception {
        int read = 0;
        for (int stalledAt = awaitStall(); read < stalledAt; read++) {
            reader.expect(block);
        }
        // A sender that had only been short of CPU may have begun one more.
        while (!sending.isDone() || read < sending.get()) {
            if (read < sent.get()) {
                reader.expect(block);
                read++;
            } else {
                Thread.onSpinWait();
            }
        }
    }
}
