package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;

import io.wakeline.peer.PeerClient;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.ScalerOrders;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Calls between interceptors. They can be lost either way, overtake each other, and arrive after their caller gave up. */
final class FakePeerNetwork {
    private static final long TIMEOUT = PeerClient.TIMEOUT.toNanos();

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    LongSupplier latency;
    long lendCalls;

    FakePeerNetwork(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
        this.latency = () -> time.between(MS / 5, 2 * MS);
    }

    CompletionStage<CountsReport> sync(SimulatedInterceptor from, String name, ScalerOrders orders) {
        Set<DrainOrder> known = from.scalerChecker.onOrders(orders);
        CompletableFuture<CountsReport> answer = new CompletableFuture<>();
        boolean own = name.equals(from.name);
        if (!own) {
            from.loop.after(TIMEOUT, () -> answer.completeExceptionally(new IOException("no answer")));
        }
        time.after(own ? 0 : latency.getAsLong(), () -> {
            SimulatedInterceptor to = find(name);
            if (to == null || (!own && cut(from, to))) {
                return;
            }
            to.loop.execute(() -> to.receivedOrders(orders, known));
            to.interceptor.sync(orders).whenComplete((report, failure) -> {
                time.require(failure == null, () -> to + " could not report: " + failure);
                to.queues.forEach(
                        (id, queue) -> queue.checkCounts(report.counts().getOrDefault(id, RevisionCounts.NONE)));
                if (own || !cut(from, to)) {
                    from.loop.after(own ? 0 : latency.getAsLong(), () -> {
                        if (answer.complete(report)) {

                            from.scalerChecker.onReport(to, orders, report);
                        }
                    });
                }
            });
        });
        return answer;
    }

    /** A call that is lost never ends, which a borrower cannot tell from one that ends after its timeout. */
    CompletionStage<SlotLoan> lend(SimulatedInterceptor from, String name, SlotRequest slotRequest) {
        lendCalls++;
        CompletableFuture<SlotLoan> answer = new CompletableFuture<>();
        time.after(lendingLatency(), () -> {
            SimulatedInterceptor to = find(name);
            if (to != null && !cut(from, to)) {
                to.interceptor.lend(slotRequest).whenComplete((loan, failure) -> {
                    time.require(failure == null, () -> to + " could not lend: " + failure);
                    if (!cut(from, to)) {
                        time.after(lendingLatency(), () -> answer.complete(loan));
                    }
                });
            }
        });
        return answer;
    }

    private long lendingLatency() {
        long delay = latency.getAsLong();
        if (delay > 50 * MS) {
            cluster.limits.disturb(delay);
        }
        return delay;
    }

    private @Nullable SimulatedInterceptor find(String name) {
        return cluster.nodes.stream()
                .filter(node -> node.name.equals(name))
                .findFirst()
                .orElse(null);
    }

    private boolean cut(SimulatedInterceptor one, SimulatedInterceptor other) {
        return time.now() < Math.max(one.silentUntil, other.silentUntil);
    }
}
