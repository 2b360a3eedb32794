package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.api.ApiClient;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The way of a write to the API server and back. */
final class FakeApiServer {
    private static final long TIMEOUT = ApiClient.TIMEOUT_SECONDS * SECOND;
    static final long LATEST_LANDING = 40 * SECOND;

    /** What can become of a write. */
    enum WriteOutcome {
        ANSWERED,
        /** Something else changes the object just before it. */
        OVERTAKEN,
        REFUSED,
        LOST,
        ANSWER_LOST,
        /** It lands after the sender has given up on it, or shortly before. */
        LATE
    }

    private final VirtualTime time;
    Supplier<WriteOutcome> outcomes = () -> WriteOutcome.ANSWERED;
    LongSupplier lateness;
    long downUntil;

    FakeApiServer(VirtualTime time) {
        this.time = time;
        this.lateness = () -> time.between(SECOND, LATEST_LANDING);
    }

    boolean reachableFrom(SimulatedInterceptor node) {
        return time.now() >= Math.max(downUntil, node.apiCutUntil);
    }

    CompletionStage<Platform.Write> send(
            SimulatedInterceptor from, FakeDeployment app, ReplicaWrite write, BooleanSupplier condition) {
        WriteOutcome outcome =
                reachableFrom(from) ? outcomes.get() : time.chance(70) ? WriteOutcome.REFUSED : WriteOutcome.LOST;
        time.note(
                app + ": " + write + " is sent" + (outcome == WriteOutcome.ANSWERED ? "" : ", and will be " + outcome));
        app.writes++;
        write.late = outcome == WriteOutcome.LATE;
        CompletableFuture<Platform.Write> answer = new CompletableFuture<>();
        if (outcome != WriteOutcome.REFUSED && outcome != WriteOutcome.LOST) {
            time.after(outcome == WriteOutcome.LATE ? lateness.getAsLong() : latency(), () -> {
                if (outcome == WriteOutcome.OVERTAKEN) {
                    app.publish(true);
                }
                boolean holds = !app.deleted && condition.getAsBoolean();
                if (holds) {
                    app.land(write);
                }
                if (outcome == WriteOutcome.ANSWERED || outcome == WriteOutcome.OVERTAKEN) {
                    from.loop.after(
                            latency(), () -> answer.complete(holds ? Platform.Write.DONE : Platform.Write.CONFLICT));
                }
            });
        }
        if (outcome != WriteOutcome.ANSWERED && outcome != WriteOutcome.OVERTAKEN) {
            from.loop.after(
                    outcome == WriteOutcome.REFUSED || time.chance(50) ? latency() : TIMEOUT,
                    () -> answer.completeExceptionally(new IOException("no answer")));
        }
        return answer;
    }

    private long latency() {
        return time.between(2 * MS, 15 * MS);
    }
}
