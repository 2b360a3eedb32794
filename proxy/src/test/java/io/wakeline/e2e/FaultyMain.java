package io.wakeline.e2e;

import io.netty.buffer.Unpooled;
import io.wakeline.cli.Main;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Logger;

/** Wakeline with faults that a test sets off by making a file of that name in its folder. */
final class FaultyMain {
    /** Kept here because the log manager's hold is weak. */
    private static final Logger JOURNAL = Logger.getLogger("io.wakeline.scaler.status.NoticeReporter");

    private static final Logger RUNNER = Logger.getLogger("io.wakeline.platform.process.InstanceRunner");
    private static final List<Object> LEAK = new ArrayList<>(1 << 18);

    private FaultyMain() {}

    public static void main(String[] args) {
        JOURNAL.setFilter(event -> {
            while (Thread.currentThread().getName().equals("wakeline-control") && cued("stuck")) {
                pause();
            }
            return true;
        });
        RUNNER.setFilter(event -> {
            if (event.getMessage().contains("stopping: pid") && cued("error-in-stop")) {
                throw new OutOfMemoryError("Java heap space");
            }
            return true;
        });
        Thread leak = new Thread(FaultyMain::leak, "leak");
        leak.setDaemon(true);
        leak.start();
        Main.main(args);
    }

    /** It swallows the error, as a future does, so that Wakeline must notice by itself. */
    private static void leak() {
        while (!cued("heap") && !cued("direct")) {
            pause();
        }
        boolean direct = cued("direct");
        try {
            while (true) {
                LEAK.add(direct ? Unpooled.directBuffer(16 << 10) : new byte[1024]);
            }
        } catch (OutOfMemoryError full) {
            while (true) {
                pause();
            }
        }
    }

    private static boolean cued(String fault) {
        return Files.exists(Path.of(fault));
    }

    private static void pause() {
        LockSupport.parkNanos(50_000_000);
    }
}
