package io.wakeline.exchange;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.exchange.side.UpstreamDialer;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.RouteTable;
import io.wakeline.time.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** What the exchanges of one event loop work with. */
public record LoopContext(
        EventExecutor loop,
        Clock clock,
        Supplier<RouteTable<TrafficSplit>> routes,
        UpstreamDialer dialer,
        OutcomeRecorder recorder,
        List<RequestObserver> observers,
        UpstreamFailureLog failures,
        OpenTunnels tunnels) {
    public LoopContext(
            EventExecutor loop,
            Clock clock,
            Supplier<RouteTable<TrafficSplit>> routes,
            UpstreamDialer dialer,
            OutcomeRecorder recorder,
            List<RequestObserver> observers) {
        this(loop, clock, routes, dialer, recorder, observers, new UpstreamFailureLog(loop), new OpenTunnels());
    }

    public DeadlineTimer newTimer() {
        return new DeadlineTimer(loop, clock);
    }

    public Future<?> after(long millis, Runnable task) {
        return loop.schedule(task, millis, TimeUnit.MILLISECONDS);
    }

    /** Ends a request that never became an exchange. */
    public void refuse(ClientSide client, LocalReply reply) {
        refused(client.origin(), reply.outcome(), reply.status());
        reply.sendTo(client);
        client.ended();
    }

    /** Records a request that never became an exchange. */
    public void refused(ConnectionInfo origin, Outcome outcome, int status) {
        recorder.record(null, outcome, status, 0, 0);
        observers.forEach(observer -> observer.refused(origin, outcome, status));
    }

    RequestTimings timings(OutboundHead outbound) {
        if (observers.isEmpty()) {
            return RequestTimings.NONE;
        }
        return new RequestTimings(
                clock, observers.stream().map(one -> one.follow(outbound)).toList());
    }
}
