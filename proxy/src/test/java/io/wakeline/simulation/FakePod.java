package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.Instance;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An instance as it really is. It listens some time before the kubelet calls it ready, and stops before that is noticed. */
final class FakePod {
    final String id;
    /** Those that have been granted a slot here and have not had their answer. */
    final Set<SimulatedRequest> requests = new LinkedHashSet<>();

    /** Those that have been answered, and whose job still runs. */
    final Set<SimulatedRequest> jobs = new LinkedHashSet<>();

    private final VirtualTime time;
    private final FakeDeployment owner;
    private final InetSocketAddress address;
    private Instance.Phase phase = Instance.Phase.STARTING;
    private boolean listening;
    /** Counts the process's ends, so that what was planned for one life does not happen to the next. */
    private int life;

    @Nullable
    ReplicaWrite removedBy;

    /** If it had lost its readiness when it was removed, since when. */
    long removedUnreadySince = -1;

    private long unreadySince = -1;
    long phaseSince;
    long lastUsed;
    int served;
    int jobsStarted;
    boolean lastCheckFailed;

    /** Whether it has failed a readiness probe since its process started. */
    boolean wasReady;

    int unreachableReports;

    FakePod(String id, VirtualTime time, FakeDeployment owner) {
        this.id = id;
        this.time = time;
        this.owner = owner;
        this.address = InetSocketAddress.createUnresolved(id, 8080);
    }

    Instance instance() {
        return new Instance(id, address, phase);
    }

    boolean ready() {
        return phase == Instance.Phase.READY;
    }

    boolean listening() {
        return listening;
    }

    void start() {
        life++;
        long takes = owner.resuming ? MS : owner.startTime.getAsLong();
        owner.resuming = false;
        later(takes, () -> {
            if (owner.broken) {
                later(2 * SECOND, this::start);
                return;
            }
            listening = true;
            enter(Instance.Phase.EARLY);
            later(owner.probeTime.getAsLong(), () -> enter(Instance.Phase.READY));
        });
    }

    void answered(SimulatedRequest request) {
        served++;
        lastUsed = time.now(); // Its interceptor may be paused, and release it much later.
        long span = owner.jobs.jobTime.getAsLong();
        if (span > 0) {
            time.note(id + " runs a job for " + EventLog.time(span) + " s");
            jobsStarted++;
            jobs.add(request);
            time.after(span, () -> jobs.remove(request));
        }
    }

    void crash(long noticedAfter, long restartAfter) {
        time.note(id + " crashes");
        stopListening();
        later(noticedAfter, () -> {
            enter(Instance.Phase.STARTING);
            later(restartAfter, this::start);
        });
    }

    /** Fails its readiness probe for a while, and goes on serving. */
    void failProbe(long span) {
        wasReady |= ready();
        enter(Instance.Phase.STARTING);
        later(span, () -> enter(Instance.Phase.READY));
    }

    void terminate(ReplicaWrite write, Runnable gone) {
        removedBy = write;
        removedUnreadySince = ready() ? -1 : unreadySince;
        life++;
        enter(Instance.Phase.TERMINATING);
        later(time.between(0, 500 * MS), () -> {
            stopListening();
            later(owner.stopTime.getAsLong(), gone);
        });
    }

    private void stopListening() {
        life++;
        listening = false;
        wasReady = false;
        jobs.clear();
        List.copyOf(requests).forEach(SimulatedRequest::dropped);
    }

    private void enter(Instance.Phase next) {
        if (next != phase) {
            unreadySince = ready() && next == Instance.Phase.STARTING ? time.now() : unreadySince;
            lastUsed = time.now();
            phaseSince = time.now();
            phase = next;
            time.note(id + " is " + next);
            // Only an interceptor's own probes see that a pod is early, so the API has nothing new.
            owner.publish(next != Instance.Phase.EARLY);
        }
    }

    private void later(long delay, Runnable task) {
        int planned = life;
        time.after(delay, () -> {
            if (life == planned) {
                task.run();
            }
        });
    }

    @Override
    public String toString() {
        return id;
    }
}
