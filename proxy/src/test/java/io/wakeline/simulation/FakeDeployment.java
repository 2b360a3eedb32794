package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.AppId;
import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A revision as Kubernetes has it, with the controller that follows its replicas a little later. */
final class FakeDeployment {
    final RevisionId id;
    Settings settings = Settings.DEFAULTS;
    final List<FakePod> pods = new ArrayList<>();
    final List<RevisionNotice> notices = new ArrayList<>();
    final FakeJobs jobs;
    LongSupplier startTime = () -> SECOND;
    LongSupplier probeTime = () -> 0;
    LongSupplier stopTime = () -> 100 * MS;
    LongSupplier controllerLag = () -> 20 * MS;
    /** Hears when a scaler orders a new drain of it. */
    Runnable onDrain = () -> {};

    /** Whether new pods fail to start. */
    boolean broken;

    /** Whether anyone but Wakeline has ever set its replicas. */
    boolean overwritten;

    @Nullable
    ReplicaWrite lastRaise;

    @Nullable
    FakeEnvironment environment;

    /** Of a member: the last replicas that were not zero, and whether its owner keeps it at zero. */
    int size;

    boolean parked;

    /** Of a member: whether requests from outside come to it through an entry. */
    boolean entry = true;

    boolean deleted;
    WorkloadTraits.Autoscaler autoscaler = WorkloadTraits.Autoscaler.WAKELINE;
    int replicas;
    /** A paused instance is played by none, and the pod that follows it starts at once. */
    Pause pause = Pause.NONE;

    boolean resuming;
    int peak;
    int podsStarted;
    /** Every write that Wakeline sent, whatever came of it. */
    int writes;

    private final RevisionUidAndOrder creation;
    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final Deque<ReplicaWrite> unreconciled = new ArrayDeque<>();
    private final Map<String, FakePod> everyPod = new HashMap<>();
    private Optional<String> obstacle = Optional.empty();
    private Optional<String> writer = Optional.empty();
    private long version = 1;
    private int template = 1;

    FakeDeployment(SimulatedCluster cluster, RevisionId id, int order) {
        this.cluster = cluster;
        this.time = cluster.time;
        this.id = id;
        this.jobs = new FakeJobs(time);
        this.creation = new RevisionUidAndOrder(id.name(), order);
    }

    /** Whether it is one of an app's several revisions. */
    boolean routed() {
        return !id.name().equals(id.app().name());
    }

    /** Changes settings, written as {@code "max-scale=5 window=10s"}. */
    void set(String changes) {
        for (String pair : changes.split(" ", -1)) {
            String[] parts = pair.split("=", 2);
            settings = Keys.named(parts[0]).readInto(settings, new Setting.Raw.Text(parts[1]));
        }
        time.note(this + " has " + changes);
        publish(true);
    }

    void delete() {
        time.note(this + " is deleted");
        deleted = true;
        cluster.limits.disturb(this); // The lender may hear of it first, and the others then apply the cap alone.
        land(new ReplicaWrite(0, Set.of(), null));
    }

    /** Those whose requests keep it awake. */
    List<FakeDeployment> sleepsWith() {
        return environment == null ? List.of(this) : environment.members;
    }

    long version() {
        return version;
    }

    Workload workload() {
        return new Workload(
                new Revision(id, settings),
                replicas,
                version,
                pods.stream().map(FakePod::instance).toList(),
                replicas > 0 ? obstacle : Optional.empty(),
                false,
                new WorkloadTraits(
                        "v" + template,
                        size,
                        false,
                        autoscaler,
                        writer,
                        Optional.empty(),
                        List.of(),
                        creation,
                        Set.of(),
                        environment == null ? Optional.empty() : environment.unseen(),
                        Optional.ofNullable(environment).map(its -> its.traitsOf(this))),
                pause);
    }

    FakePod pod(String name) {
        return Objects.requireNonNull(everyPod.get(name), name);
    }

    List<FakePod> live() {
        return pods.stream().filter(pod -> pod.removedBy == null).toList();
    }

    int ready() {
        return (int) pods.stream().filter(FakePod::ready).count();
    }

    List<String> noticesOf(RevisionNotice.Kind kind) {
        return notices.stream()
                .filter(notice -> notice.kind() == kind)
                .map(RevisionNotice::message)
                .toList();
    }

    void breakStarts(Optional<String> plainCause) {
        time.note(this + " can no longer start");
        broken = true;
        obstacle = plainCause;
        publish(true);
    }

    void repair(boolean newTemplate) {
        time.note(this + (newTemplate ? " has a new template" : " can start again"));
        broken = false;
        obstacle = Optional.empty();
        template += newTemplate ? 1 : 0;
        publish(true);
    }

    /** A write by someone other than Wakeline. */
    void overwrite(int size) {
        if (size != replicas && !deleted) {
            land(new ReplicaWrite(size, Set.of(), null));
        }
    }

    void land(ReplicaWrite write) {
        resuming = write.replicas > 0 && (resuming || pause != Pause.NONE);
        pause = write.pauses && ready() > 0 ? Pause.of(settings) : Pause.NONE;
        lastRaise = write.replicas > replicas ? write : lastRaise;
        replicas = write.replicas;
        peak = Math.max(peak, replicas);
        size = environment != null && replicas > 0 ? replicas : size;
        overwritten |= write.sender == null;
        writer = write.sender == null ? Optional.of("gitops") : Optional.empty();
        publish(true);
        write.landedAt = time.now();
        write.version = version;
        time.note(this + " v" + version + ": " + write + " lands");
        unreconciled.add(write);
        time.after(controllerLag.getAsLong(), this::reconcile);
    }

    /** The controller may miss a size that was overwritten at once, so 0 and then 1 may or may not kill. */
    private void reconcile() {
        ReplicaWrite write = unreconciled.remove();
        if (!unreconciled.isEmpty() && unreconciled.element().replicas >= live().size() && time.chance(50)) {
            return;
        }
        while (live().size() < write.replicas) {
            FakePod pod = new FakePod(this + "-" + ++podsStarted, time, this);
            pods.add(pod);
            everyPod.put(pod.id, pod);
            pod.start();
            publish(true);
        }
        while (live().size() > write.replicas) {
            FakePod pod = nextToGo(write);
            pod.terminate(write, () -> {
                pods.remove(pod);
                publish(true);
            });
            cluster.removals.onRemoval(pod);
            if (environment != null) {
                environment.onRemoval(pod);
            }
        }
    }

    /** The deletion cost counts only among ready pods. */
    private FakePod nextToGo(ReplicaWrite write) {
        List<FakePod> unready = live().stream().filter(pod -> !pod.ready()).toList();
        List<FakePod> named =
                live().stream().filter(pod -> write.victims.contains(pod.id)).toList();
        return time.oneOf(!unready.isEmpty() ? unready : !named.isEmpty() ? named : live());
    }

    void publish(boolean newVersion) {
        version += newVersion ? 1 : 0;
        Workload workload = workload();
        cluster.nodes.forEach(node -> node.platform.send(workload));
    }

    @Override
    public String toString() {
        return id.name();
    }

    AppId orderTarget() {
        return environment == null
                ? id.app()
                : RevisionId.ofEnvironment(id.app().namespace()).app();
    }
}
