package io.wakeline.server;

import io.netty.buffer.Unpooled;
import io.wakeline.observe.LogSetup;
import io.wakeline.time.DaemonThreads;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Ends a process that has run out of memory, since any of its threads may have lost work. The launchers' {@code
 * -XX:+ExitOnOutOfMemoryError} cannot be set from inside a jar, and ignores direct memory and threads.
 *
 * <p>An error that is logged or uncaught is seen at once. A future swallows one, and on a full heap logging fails too,
 * so the heap is also watched through a soft reference, which the JVM clears before it throws.
 */
public final class OutOfMemoryExit extends Handler {
    /** The JVM's own, with that flag. */
    private static final int STATUS = 3;

    private static final int SPARE_BYTES = 256 << 10;
    private static final long CHECK_PERIOD_NANOS = 500_000_000;

    /** Causes can form a ring. */
    private static final int MAX_CAUSES = 16;

    private final byte[] fallbackMessage = "Out of memory, so Wakeline exits\n".getBytes(StandardCharsets.US_ASCII);

    private OutOfMemoryExit() {}

    public static void install() {
        OutOfMemoryExit exit = new OutOfMemoryExit();
        Logger.getLogger("").addHandler(exit);
        // The JDK halts through a class that a full heap could not load, and which this call loads.
        Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
            exit.check(thrown);
            LoggerFactory.getLogger(OutOfMemoryExit.class).error("The thread {} has died", thread.getName(), thrown);
        });
        new DaemonThreads("wakeline-memory").newThread(exit::watch).start();
    }

    @Override
    public void publish(LogRecord event) {
        check(event.getThrown());
    }

    private void check(@Nullable Throwable thrown) {
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError error) {
                exit(error);
            }
        }
    }

    /** Collectors also clear the reference when they are merely behind, so the test is whether it can be made again. */
    private void watch() {
        try {
            while (true) {
                SoftReference<byte[]> spare = new SoftReference<>(new byte[SPARE_BYTES]);
                while (spare.get() != null) {
                    LockSupport.parkNanos(CHECK_PERIOD_NANOS);
                    // Netty tells only a write's promise when there is no direct memory for it, and few are asked.
                    Unpooled.directBuffer(SPARE_BYTES).release();
                }
            }
        } catch (OutOfMemoryError error) {
            exit(error);
        }
    }

    private void exit(OutOfMemoryError error) {
        try {
            LoggerFactory.getLogger(OutOfMemoryExit.class)
                    .error("Out of memory, so Wakeline exits: {}", error.getMessage());
        } catch (OutOfMemoryError again) {
            LogSetup.write(fallbackMessage);
        } finally {
            LogSetup.halt(STATUS);
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
