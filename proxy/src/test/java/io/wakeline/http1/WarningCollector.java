package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.wakeline.e2e.Waits;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what Netty and Wakeline log as a warning or worse, which includes leaked buffers. */
final class WarningCollector extends Handler {
    private final List<String> logged = new CopyOnWriteArrayList<>();

    WarningCollector() {
        assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
        Logger.getLogger("").addHandler(this);
    }

    /** Netty reports a lost buffer only once it has been collected and another is allocated. */
    List<String> found() throws InterruptedException {
        // The JDK queues one collection's references before it starts on the next one's.
        for (int round = 0; round < 2; round++) {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            Reference<Object> marker = new WeakReference<>(new Object(), queue);
            System.gc();
            assertThat(queue.remove(Waits.LIMIT.toMillis())).isSameAs(marker);
        }
        ByteBufAllocator.DEFAULT.directBuffer().release();
        return logged;
    }

    @Override
    public void publish(LogRecord event) {
        if (event.getLevel().intValue() >= Level.WARNING.intValue()
                && String.valueOf(event.getLoggerName()).matches("io\\.(netty|wakeline\\.(wire|time)).*")) {
            logged.add(event.getMessage() + " " + event.getThrown());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        Logger.getLogger("").removeHandler(this);
    }
}
