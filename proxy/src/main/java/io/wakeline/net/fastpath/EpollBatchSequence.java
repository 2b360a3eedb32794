package io.wakeline.net.fastpath;

/**
 * Numbers the batches of socket events that one event loop handles. The kernel had all of a batch before the loop
 * handled any, so none is a reply to what was written during it. Belongs to its loop.
 */
public final class EpollBatchSequence {
    /** Between batches, and always on NIO. */
    public static final long NONE = 0;

    private long count;
    private long current = NONE;

    public long current() {
        return current;
    }

    void begin() {
        current = ++count;
    }

    void end() {
        current = NONE;
    }
}
