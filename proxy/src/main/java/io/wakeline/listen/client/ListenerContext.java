package io.wakeline.listen.client;

import io.wakeline.exchange.LoopContext;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.WriteBufferBudget;
import io.wakeline.net.fastpath.BodySplicer;
import io.wakeline.net.fastpath.FairReadQueue;
import java.util.concurrent.atomic.AtomicReference;

/** What a connection knows of the listener that accepted it. */
public record ListenerContext(
        LoopContext loopContext,
        ClientConnections connections,
        PartialHeadBudget partialHeads,
        WriteBufferBudget writeBudget,
        WriteBufferBudget kernelBuffers,
        BodySplicer splicer,
        FairReadQueue readQueue,
        SocketBudget sockets,
        HealthCheckResponder healthCheck,
        AtomicReference<Stage> stage) {
    /** How far the listener has come in stopping. */
    public enum Stage {
        SERVING,
        /** New connections are still accepted, but each response ends its connection. */
        STOPPING,
        /** Connections close as soon as they are idle. */
        DRAINING
    }

    public boolean stopping() {
        return stage.get() != Stage.SERVING;
    }

    public boolean draining() {
        return stage.get() == Stage.DRAINING;
    }
}
