package io.wakeline.net.fastpath;

import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/**
 * One event loop's connections that have more input than one turn takes. They go on in rotation, and between every few
 * turns the loop serves all its other sockets. Belongs to that loop.
 */
public final class FairReadQueue {
    private static final int READS_BETWEEN_POLLS = 4;

    private final EventExecutor loop;
    private final ArrayDeque<Runnable> waiting = new ArrayDeque<>();
    private final Runnable serve = this::serve;
    private boolean scheduled;

    public FairReadQueue(EventExecutor loop) {
        this.loop = loop;
    }

    public boolean isEmpty() {
        return waiting.isEmpty();
    }

    public void add(Runnable read) {
        waiting.add(read);
        schedule();
    }

    /** Not {@code execute}: Netty runs the tasks that tasks add for up to a second before it polls again. */
    private void schedule() {
        if (!scheduled && !waiting.isEmpty()) {
            scheduled = true;
            loop.schedule(serve, 0, TimeUnit.NANOSECONDS);
        }
    }

    private void serve() {
        try {
            for (int reads = Math.min(READS_BETWEEN_POLLS, waiting.size()); reads > 0; reads--) {
                waiting.remove().run();
            }
        } finally {
            scheduled = false;
            schedule();
        }
    }
}
