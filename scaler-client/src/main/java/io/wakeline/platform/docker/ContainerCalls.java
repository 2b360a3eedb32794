package io.wakeline.platform.docker;

import io.vertx.core.Future;
import java.util.function.Consumer;

/**
 * Orders one container's calls, their results and its readings. One call to the engine is under way at most, and only a
 * reading that began after the last call is believed. Belongs to the platform's thread.
 */
final class ContainerCalls {
    private final DockerContext context;
    private final String container;
    private final Runnable afterResult;
    private long step;
    private boolean calling;
    private long believedFrom;
    private boolean current = true;

    ContainerCalls(DockerContext context, String container, Runnable afterResult) {
        this.context = context;
        this.container = container;
        this.afterResult = afterResult;
    }

    /** What was begun in one state must do nothing in another. */
    void dropResults() {
        step++;
    }

    /** Whether there has been a reading since the last call, so that another may be made. */
    boolean isCurrent() {
        return current;
    }

    /** Returns whether the reading is to be believed. */
    boolean accept(EngineWatcher.Reading reading) {
        boolean believed = !calling && reading.serial() >= believedFrom;
        current |= believed;
        return believed;
    }

    /** For a call that changes the container's state, which is read again afterwards. */
    void change(Future<?> call, Runnable done, Consumer<Throwable> failed) {
        calling = true;
        current = false;
        whenDone(
                        call.andThen(result -> {
                            calling = false;
                            believedFrom = context.nextNumber();
                        }),
                        done,
                        failed)
                .onComplete(result -> context.watcher().refresh(container));
    }

    Future<?> whenDone(Future<?> work, Runnable done, Consumer<Throwable> failed) {
        long begun = step;
        return work.andThen(result -> {
            if (step == begun) {
                if (result.succeeded()) {
                    done.run();
                } else {
                    failed.accept(result.cause());
                }
                afterResult.run();
            }
        });
    }
}
