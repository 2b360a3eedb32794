package io.wakeline.time;

import java.util.concurrent.ThreadFactory;

/** Makes threads of one name, which do not keep the JVM alive. */
public record DaemonThreads(String name) implements ThreadFactory {
    @Override
    public Thread newThread(Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }
}
