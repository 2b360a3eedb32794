package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.api.ApiClient;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The way of a write to the API server and back. */
final class Api {
    private static final long TIMEOUT = ApiClient.TIMEOUT_SECONDS * SECOND;
    static final long LATEST_LANDING = 40 * SECOND;

    /** What can become of a write. */
    enum Fate {
        ANSWERED,
        /** Something else changes the object just before it. */
        OVERTAKEN,
        REFUSED,
        LOST,
        ANSWER_LOST,
        /** It lands after the sender has given up on it, or shortly before. */
        LATE
    }

    private final Timeline time;
    Supplier<Fate> fates = () -> Fate.ANSWERED;
    LongSupplier lateness;
    long downUntil;

    Api(Timeline time) {
        this.time = time;
        this.lateness = () -> time.between(SECOND, LATEST_LANDING);
    }

    boolean reachableFrom(Node node) {
        return time.now() >= Math.max(downUntil, node.apiCutUntil);
    }

    CompletionStage<Platform.Write> send(Node from, Deployment app, Change write, BooleanSupplier condition) {
        Fate fate = reachableFrom(from) ? fates.get() : time.chance(70) ? Fate.REFUSED : Fate.LOST;
        time.note(app + ": " + write + " is sent" + (fate == Fate.ANSWERED ? "" : ", and will be " + fate));
        app.writes++;
        CompletableFuture<Platform.Write> answer = new CompletableFuture<>();
        if (fate != Fate.REFUSED && fate != Fate.LOST) {
            time.after(fate == Fate.LATE ? lateness.getAsLong() : latency(), () -> {
                if (fate == Fate.OVERTAKEN) {
                    app.publish(true);
                }
                boolean holds = !app.deleted && condition.getAsBoolean();
                if (holds) {
                    app.land(write);
                }
                if (fate == Fate.ANSWERED || fate == Fate.OVERTAKEN) {
                    from.loop.after(
                            latency(), () -> answer.complete(holds ? Platform.Write.DONE : Platform.Write.CONFLICT));
                }
            });
        }
        if (fate != Fate.ANSWERED && fate != Fate.OVERTAKEN) {
            from.loop.after(
                    fate == Fate.REFUSED || time.chance(50) ? latency() : TIMEOUT,
                    () -> answer.completeExceptionally(new IOException("no answer")));
        }
        return answer;
    }

    private long latency() {
        return time.between(2 * MS, 15 * MS);
    }
}
