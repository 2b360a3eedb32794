package io.wakeline.observe;

import io.wakeline.time.DaemonThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * Writes lines on a thread of its own, so that a pipe which nobody reads stops no other. What it has no room for is
 * dropped and counted. The lock guards every field, and is never held during a write.
 */
public final class AsyncLogWriter {
    private static final int MAX_BYTES = 1 << 20;

    /** A line that can wait does so beyond this, which leaves the room to those that cannot. */
    private static final int WAIT_BEYOND_BYTES = 8 << 10;

    /** A write that has taken this long has lost its reader, and nobody waits for it. */
    private static final long STALLED_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final OutputStream out;
    private final LongConsumer onRecovery;

    /** Its head is the line that is being written. */
    private final Deque<byte[]> lines = new ArrayDeque<>();

    private int bytes;
    private long lastProgress;
    private long dropped;
    private long reported;

    /** Starts the thread. Once it has caught up after a loss, it tells {@code onRecovery} how many lines that was. */
    public AsyncLogWriter(OutputStream out, LongConsumer onRecovery) {
        this.out = out;
        this.onRecovery = onRecovery;
        new DaemonThreads("wakeline-log").newThread(this::keepWriting).start();
    }

    /** Never waits. */
    public synchronized void offer(byte[] line) {
        if (line.length > MAX_BYTES - bytes) {
            dropped++;
            return;
        }
        if (lines.isEmpty()) {
            lastProgress = System.nanoTime();
        }
        lines.add(line);
        bytes += line.length;
        notifyAll();
    }

    /** Waits its turn for as long as lines are being read, so that a burst is slowed down and loses nothing. */
    public synchronized void put(byte[] line) {
        while (bytes > WAIT_BEYOND_BYTES) {
            if (!awaitProgress()) {
                dropped++;
                return;
            }
        }
        offer(line);
    }

    /** Waits until all is written, unless the reader has stalled or the time is up. */
    public synchronized void flush(Duration limit) {
        long began = System.nanoTime();
        while (!lines.isEmpty() && System.nanoTime() - began < limit.toNanos()) {
            if (!awaitProgress()) {
                return;
            }
        }
    }

    public synchronized long dropped() {
        return dropped;
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private boolean awaitProgress() {
        long left = STALLED_NANOS - (System.nanoTime() - lastProgress);
        try {
            TimeUnit.NANOSECONDS.timedWait(this, left);
            return left > 0;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void keepWriting() {
        try {
            while (true) {
                long lost = written(write(next()));
                if (lost > 0) {
                    onRecovery.accept(lost);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized byte[] next() throws InterruptedException {
        while (lines.isEmpty()) {
            wait();
        }
        return lines.element();
    }

    /** One write for each line, so that a pipe which the access log shares mixes no short lines. */
    private boolean write(byte[] line) {
        try {
            out.write(line);
            return true;
        } catch (IOException closedOrFull) {
            return false;
        }
    }

    /** Returns the number of lost lines to report. */
    private synchronized long written(boolean succeeded) {
        bytes -= lines.remove().length;
        lastProgress = System.nanoTime();
        dropped += succeeded ? 0 : 1;
        notifyAll();
        long lost = succeeded && lines.isEmpty() ? dropped - reported : 0;
        reported += lost;
        return lost;
    }
}
