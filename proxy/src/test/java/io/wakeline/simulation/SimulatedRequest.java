package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;

import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrafficSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A client's request or TCP session, which uses its queue as {@code Exchange} does. Its response starts as soon as it is sent. */
final class SimulatedRequest implements QueueEntry.Request {
    /** How it ended. */
    enum Outcome {
        SERVED,
        TIMED_OUT,
        REFUSED,
        LEFT,
        /** Its instance stopped. */
        DROPPED,
        /** Its interceptor stopped. */
        CUT
    }

    /** The service time of a TCP session, which stays in flight, with no time limit, until its client leaves. */
    static final long UNTIL_CLOSED = -1;

    final SimulatedInterceptor node;
    /** The revisions that it has been routed to. */
    final List<FakeDeployment> tried = new ArrayList<>();

    FakeDeployment app;
    final long sentAt;
    final boolean toEntry;
    int number;
    long grantedAt;
    long endedAt;

    @Nullable
    Outcome outcome;

    /** Where it has a slot, or had its last. */
    @Nullable
    FakePod pod;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private QueueChecker checker;
    private @Nullable TrafficSplit route;
    private final long service;
    private final QueueEntry entry = new QueueEntry(this, true, 1000, 0);
    private boolean granted;
    private boolean connected;

    SimulatedRequest(SimulatedCluster cluster, SimulatedInterceptor node, FakeDeployment app, long service) {
        this.cluster = cluster;
        this.time = cluster.time;
        this.node = node;
        this.app = app;
        this.checker = node.queueChecker(app);
        this.service = service;
        this.sentAt = time.now();
        this.toEntry = app.environment != null && app.entry;
        if (app.environment != null) {
            entry.from(FakeEnvironment.OUTSIDE, FakeEnvironment.route(app, toEntry), false);
        }
        node.requests.add(this);
        node.loop.execute(app.routed() ? this::route : this::enter);
    }

    void leaveAfter(long delay) {
        node.loop.after(delay, () -> end(Outcome.LEFT));
    }

    private void route() {
        route = node.interceptor.routes().find(app.id.app());
        time.require(route != null, () -> node + " has no route for " + this);
        if (route == null) {
            end(Outcome.REFUSED);
        } else {
            moveTo(route.pick((double) time.between(0, 999) / 1000));
        }
    }

    private void moveTo(RevisionQueue queue) {
        QueueChecker next = node.queueChecker(cluster.app(queue.id()));
        if (next.queue == null) {
            node.loop.execute(this::route); // It has just been removed, and the routes are about to follow.
        } else if (outcome == null) {
            checker = next;
            app = next.app;
            tried.add(app);
            entry.route(route, null, false);
            enter();
        }
    }

    private void rejected(AdmissionResult admission) {
        RevisionQueue instead = admission == AdmissionResult.FAILING && route != null
                ? route.standInFor(checker.queue(), node.loop.nanos())
                : null;
        if (instead != null) {
            moveTo(instead);
        } else if (admission == AdmissionResult.REMOVED) {
            route();
        } else {
            end(Outcome.REFUSED);
        }
    }

    private void enter() {
        if (outcome != null) {
            return;
        }
        number = cluster.nextRequestNumber();
        checker.lastActive = time.now();
        checker.held.add(this);
        AdmissionResult admission = checker.queue().enqueue(entry, node.loop.nanos());
        if (admission != AdmissionResult.HELD) {
            onAdmission(admission);
            return;
        }
        time.note(this + " is held on " + node);
        node.loop.after(checker.queue().limits().timeout(), () -> {
            if (!connected) {
                end(Outcome.TIMED_OUT);
            }
        });
    }

    @Override
    public void onAdmission(AdmissionResult admission) {
        time.require(checker.held.contains(this), () -> this + " was told " + admission + " while it was not waiting");
        if (admission != AdmissionResult.GRANTED) {
            checker.reject(this, admission);
            node.loop.execute(() -> rejected(admission));
            return;
        }
        FakePod target = app.pod(entry.instance().id());
        time.note(this + " goes from " + node + " to " + target);
        checker.grant(this, target);
        pod = target;
        granted = true;
        grantedAt = time.now();
        target.requests.add(this);
        cluster.limits.granted(this, target);
        cluster.removals.onGrant(this, target);
        cluster.environment.onGrant(this);
        node.loop.after(MS / 2, () -> connect(target));
    }

    private void connect(FakePod target) {
        if (outcome != null) {
            return;
        }
        if (!target.listening()) {
            release();
            checker.held.add(this);
            checker.queue().requeue(entry, true, node.loop.nanos());
            node.loop.after(Math.max(0, sentAt + checker.queue().limits().timeout() - time.now()), () -> {
                if (!connected) {
                    end(Outcome.TIMED_OUT);
                }
            });
            return;
        }
        connected = true;
        if (service == UNTIL_CLOSED) {
            return;
        }
        time.after(service, () -> {
            if (target.requests.remove(this)) {
                target.answered(this);
                node.loop.execute(() -> end(Outcome.SERVED));
            }
        });
    }

    /** Its instance has stopped listening. */
    void dropped() {
        if (connected) {
            Objects.requireNonNull(pod).requests.remove(this);
            node.loop.execute(() -> end(Outcome.DROPPED));
        }
    }

    /** The first end wins, as when a deadline and an answer meet. */
    void end(Outcome how) {
        if (outcome != null) {
            return;
        }
        outcome = how;
        endedAt = time.now();
        time.note(this + " ends: " + how);
        node.requests.remove(this);
        if (number > 0) {
            checker.lastActive = time.now();
            checker.held.remove(this);
            release();
            if (!node.loop.dead()) {
                checker.queue().remove(entry, node.loop.nanos());
            }
        }
    }

    private void release() {
        if (granted) {
            FakePod target = Objects.requireNonNull(pod);
            granted = false;
            target.requests.remove(this);
            target.lastUsed = time.now();
            checker.release(target);
        }
    }

    @Override
    public String toString() {
        return "#" + number + " for " + app;
    }
}
