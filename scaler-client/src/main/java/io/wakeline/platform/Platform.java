package io.wakeline.platform;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.QueueReader;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * What runs instances. No method blocks, and any thread may call them. A write that completes exceptionally has an
 * unknown fate: it may have landed, or may land later, unless the cause is a {@link WriteRefusedException}.
 */
public interface Platform {
    /** Hears of every change, one call at a time and in order. It must not block. */
    interface Watcher {
        void changed(Workload workload);

        void removed(RevisionId id);

        default void crashed(RevisionId id, Crash crash) {}
    }

    /** The platform's answer to a conditional write. */
    enum Write {
        DONE,
        /** The condition did not hold, or the revision is gone. Nothing changed, or ever will, by this call. */
        CONFLICT
    }

    /** Tells the watcher of every workload there is, and of each change from then on. */
    void watch(Watcher watcher);

    /** Shows a notice where the revision's owner looks, if the platform has such a place besides the log. */
    default void publish(RevisionId id, RevisionNotice notice) {}

    /** The same for an environment as a whole. */
    default void publishForEnvironment(String namespace, RevisionNotice notice) {}

    /**
     * Hears, in each round, that an environment is due to sleep. Its members must then lose their {@link
     * io.wakeline.app.EnvironmentMember#uncoveredService}.
     */
    default void prepareToSleep(String namespace) {}

    /** Hears that an instance which it calls ready has refused connections for some seconds. */
    default void unreachable(RevisionId id, String instance) {}

    /** Hears that a generation has been replaced for good by a later one, and may remove it. */
    default void superseded(RevisionId id) {}

    /** Stops a revision that holds up its successor or its restart, although it still has requests or is busy. */
    default void evict(RevisionId id) {}

    /**
     * Runs an instance's {@code busy-path} and {@code busy-command}. The platform ends a check at {@link
     * BusyAnswer#TIME_LIMIT}, so there is always an answer.
     */
    default CompletionStage<BusyAnswer> checkBusy(RevisionId id, String instance) {
        return CompletableFuture.completedFuture(BusyAnswer.unknown("this platform has no busy checks"));
    }

    /** Reads queues by the names that this platform gives brokers, and past Wakeline's own ports. */
    default QueueReader queues() {
        return QueueReader.NONE;
    }

    /** Starts a revision's missing instances now, if it has been backing off. It completes once the watchers have heard. */
    default CompletionStage<?> retryStart(RevisionId id) {
        return CompletableFuture.completedFuture(true);
    }

    /** Empty where instances are not Wakeline's own. It then neither keeps their output nor restarts them. */
    default Optional<OutputLog> output() {
        return Optional.empty();
    }

    /**
     * Lowers a revision to zero as {@link #resize} does, but pauses one of its ready instances instead of stopping it. A
     * raise then resumes that one, and a resize to zero stops it.
     */
    default CompletionStage<Write> pause(RevisionId id, long version) {
        return CompletableFuture.failedFuture(
                new UnsupportedOperationException("this platform cannot pause an instance"));
    }

    /** Raises a revision to its {@link Workload#wakeSize}, only if it is at zero. */
    CompletionStage<Write> wake(RevisionId id);

    /**
     * Sets the number of replicas, only if the workload's version is still {@code version}. An accepted write raises
     * the version even if the size stays, so any other write that names the old one conflicts.
     *
     * @param victims drained instances that must be the ones to go
     */
    CompletionStage<Write> resize(RevisionId id, long version, int replicas, Set<String> victims);
}
