package io.wakeline.simulation;

import io.wakeline.sync.DrainOrder;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One change of replicas, with what its sender knew. */
final class ReplicaWrite {
    final int replicas;
    final Set<String> victims;
    /** Null if Wakeline did not send it. */
    final @Nullable SimulatedInterceptor sender;

    /** The drain that the sender had ordered for it. */
    @Nullable
    DrainOrder drain;

    /** The interceptors whose counts it rests on. */
    List<SimulatedInterceptor> counted = List.of();

    /** Whether it is a wake, which any interceptor may send, and not a write of a scaler. */
    boolean wake;

    boolean pauses;

    boolean late;
    long landedAt;
    /** The version that it made. */
    long version;

    ReplicaWrite(int replicas, Set<String> victims, @Nullable SimulatedInterceptor sender) {
        this.replicas = replicas;
        this.victims = new TreeSet<>(victims);
        this.sender = sender;
    }

    @Override
    public String toString() {
        return (sender == null ? "another writer" : sender) + "'s write of " + replicas
                + (victims.isEmpty() ? "" : " without " + victims);
    }
}
