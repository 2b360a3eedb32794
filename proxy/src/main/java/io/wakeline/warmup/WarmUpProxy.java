package io.wakeline.warmup;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.exchange.LoopContext;
import io.wakeline.hold.QueueListener;
import io.wakeline.hold.RequestBudgets;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.SharedBudget;
import io.wakeline.hold.TrackedInstance;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.listen.TrafficListener;
import io.wakeline.listen.client.TrustedProxies;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.observe.Metrics;
import io.wakeline.route.CurrentRoutes;
import io.wakeline.route.Route;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.template.PageTemplates;
import io.wakeline.time.Clock;
import io.wakeline.upstream.ConnectionPools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A request path on a loopback port, with one app that its first requests wake. It has the classes of the real one,
 * since compiled code is thrown away when it meets another. It shares none of its objects, so nothing shows in
 * metrics, logs or status.
 */
final class WarmUpProxy implements AutoCloseable {
    private static final int SOCKETS = 256;
    private static final int HEAP_BYTES = 8 << 20;
    private static final int WAKE_MILLIS = 2;

    private final Transport transport = new Transport(1, new SocketBudget(SOCKETS, 0));
    private final TrafficListener listener;

    WarmUpProxy(InetSocketAddress app) {
        Revision revision = new Revision(
                RevisionId.of("wakeline", "warm-up", "warm-up"),
                Settings.DEFAULTS.with(Keys.HOSTS, List.of(WarmUpMessages.HOST, "*")));
        Workload awake = new Workload(
                revision,
                1,
                1,
                List.of(new Instance("warm-up", app, Instance.Phase.READY)),
                Optional.empty(),
                false,
                WorkloadTraits.of(""));
        Workload asleep = new Workload(revision, 0, 1, List.of(), Optional.empty(), false, awake.traits());
        RequestBudgets budgets = new RequestBudgets(new SharedBudget(HEAP_BYTES), new SharedBudget(SOCKETS));
        RevisionQueue queue = new RevisionQueue(
                asleep,
                budgets,
                new NoControlPlane(),
                waiting -> transport
                        .loops()
                        .get(0)
                        .schedule(
                                () -> waiting.update(awake, Set.of(), Clock.SYSTEM.nanos()),
                                WAKE_MILLIS,
                                TimeUnit.MILLISECONDS));
        CurrentRoutes<TrafficSplit> routes = new CurrentRoutes<>();
        routes.set(RouteTable.of(
                List.of(new Route<>(revision.id().app(), revision.settings(), TrafficSplit.of(queue, 1)))));
        Metrics metrics = new Metrics(Clock.SYSTEM);
        metrics.opened(queue);
        ConnectionPools pools = new ConnectionPools(transport);
        PageTemplates templates = new PageTemplates();
        listener = new TrafficListener(
                transport,
                TrustedProxies.parse(TrustedProxies.LOOPBACK),
                loop -> new LoopContext(
                        loop, Clock.SYSTEM, routes, pools.dialerFor(loop), metrics, List.of(), templates));
    }

    InetSocketAddress listen() throws IOException {
        InetSocketAddress address = listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null);
        listener.accept();
        return address;
    }

    @Override
    public void close() {
        listener.cut();
        transport.close();
    }

    /** Nothing scales the app. If it cannot be reached, the warm-up ends when its time is up. */
    private static final class NoControlPlane implements QueueListener {
        @Override
        public void wake(RevisionQueue queue, String why, BooleanSupplier needed) {}

        @Override
        public void drained(RevisionQueue queue) {}

        @Override
        public void unreachable(RevisionQueue queue, TrackedInstance instance) {}

        @Override
        public void slowStartLimited(RevisionQueue queue, TrackedInstance instance) {}

        @Override
        public void lacksSockets(RevisionQueue queue) {}

        @Override
        public void coldStartEnded(RevisionQueue queue, long nanos) {}
    }
}
