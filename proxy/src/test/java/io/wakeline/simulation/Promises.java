package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.sync.CountsReport;
import io.wakeline.sync.RevisionCounts;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** The promises that concern the whole world. {@link Desk} has those of a gate, and {@link Witness} those of a scaler. */
final class Promises {
    private static final long LONGEST_BETWEEN_ROUNDS = 3 * SECOND;
    private static final long LONGEST_NEEDLESS_WAIT = 20 * SECOND;

    /** How often each known limit has excused a request that met a removal. */
    final Map<String, Integer> excused = new TreeMap<>();

    private final World world;
    private final Timeline time;

    Promises(World world) {
        this.world = world;
        this.time = world.time;
    }

    void start() {
        time.afterEachStep(() -> {
            for (Node node : world.nodes) {
                node.desks.values().forEach(Desk::checkWake);
            }
        });
        everySecond();
    }

    private void everySecond() {
        time.after(SECOND, this::everySecond);
        for (Node node : world.nodes) {
            if (node.claim.epoch().isEmpty() || !node.loop.running()) {
                node.witness.lastRoundAt = time.now();
            }
            time.require(
                    time.now() - node.witness.lastRoundAt <= LONGEST_BETWEEN_ROUNDS,
                    () -> node + " leads, and has stopped collecting");
            node.desks.values().forEach(this::checkNobodyWaitsForNothing);
        }
    }

    private void checkNobodyWaitsForNothing(Desk desk) {
        long since = time.now() - LONGEST_NEEDLESS_WAIT;
        if (desk.held.isEmpty()
                || desk.held.first().sentAt > since
                || world.troubledUntil > since - LONGEST_NEEDLESS_WAIT) {
            return;
        }
        for (Pod pod : desk.app.pods) {
            time.require(
                    !pod.ready() || !pod.listening() || !pod.requests.isEmpty() || pod.lastUsed > since,
                    () -> desk.held.first() + " waits on " + desk.node + " while " + pod + " is ready and idle");
        }
    }

    void reports(Node node, CountsReport report) {
        node.desks.forEach((id, desk) -> desk.checkCounts(report.counts().getOrDefault(id, RevisionCounts.NONE)));
    }

    /** No instance that Wakeline removes has a request or is given one. */
    void meetsRemoval(Request request, Pod pod, String how) {
        Change write = Objects.requireNonNull(pod.removedBy);
        Optional<String> limit = knownLimit(request, pod, write);
        limit.ifPresent(name -> excused.merge(name, 1, Integer::sum));
        time.require(
                limit.isPresent(), () -> pod + " " + how + " " + request + " from " + request.node + ", by " + write);
    }

    /** Each of these is explained in docs/architecture.md. */
    private Optional<String> knownLimit(Request request, Pod pod, Change write) {
        Node node = request.node;
        if (write.sender == null) {
            return Optional.of("another writer");
        }
        if (pod.unreadySince >= write.landedAt) {
            return Optional.of("unready after the write");
        }
        if (!write.counted.contains(node)) {
            // Once the write is long through, there is no drain left to tell of.
            long toldAt =
                    write.drain == null ? Long.MAX_VALUE : node.couldKnow.getOrDefault(write.drain, Long.MAX_VALUE);
            if (toldAt >= request.grantedAt || toldAt > write.landedAt + SECOND) {
                return Optional.of("an interceptor that could not know");
            }
        }
        boolean blind = node.view.lost() || node.view.listedAt > request.grantedAt - 2 * SECOND;
        boolean sawLaterWrite = node.desk(request.app).queue().workload().version() > write.version;
        return blind && sawLaterWrite && request.grantedAt > write.landedAt + 5 * SECOND
                ? Optional.of("watch lost after an undone write")
                : Optional.empty();
    }
}
