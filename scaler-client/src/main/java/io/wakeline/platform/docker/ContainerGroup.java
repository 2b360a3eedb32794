package io.wakeline.platform.docker;

import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.Crash;
import io.wakeline.platform.Platform;
import io.wakeline.platform.instance.CrashBackoff;
import io.wakeline.platform.instance.InstanceFailure;
import io.wakeline.settings.Keys;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The containers of one revision. Its replicas follow the scaler's writes, and also whatever else starts and stops the
 * containers. Belongs to the platform's thread.
 */
final class ContainerGroup implements ContainerRunner.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerGroup.class);

    /** Time for whoever has stopped a container to remove it, or to start it or its successor. */
    private static final long HOLD_OFF_MILLIS = 1000;

    /** The same where Compose may have other services to stop or to run first. */
    private static final long PROJECT_HOLD_OFF_MILLIS = 5000;

    private final DockerContext context;
    private final Platform.Watcher watcher;
    private final Map<String, ContainerRunner> runners = new LinkedHashMap<>();
    private final CrashBackoff backoff = new CrashBackoff();
    private final ExpiringFlag holdingOff;
    /** While it is set the replicas stay, so that a restart or a deploy is no sleep, and what it needs stays up. */
    private final ExpiringFlag mayReturn;

    private ServiceDeclaration declaration;
    private int replicas;
    private long version;

    private @Nullable Workload published;
    private boolean closed;

    ContainerGroup(DockerContext context, Platform.Watcher watcher, ServiceDeclaration declaration) {
        this.context = context;
        this.watcher = watcher;
        this.holdingOff = new ExpiringFlag(context.vertx(), this::changed);
        this.mayReturn = new ExpiringFlag(context.vertx(), this::followStops);
        this.declaration = declaration;
        this.version = context.nextNumber();
    }

    ServiceDeclaration declaration() {
        return declaration;
    }

    @Override
    public Revision revision() {
        return declaration.revision();
    }

    void declare(ServiceDeclaration next) {
        if (!next.template().equals(declaration.template())) {
            backoff.reset();
        }
        declaration = next;
    }

    /** Adds it if it is new. */
    ContainerRunner runnerOf(Container container) {
        return runners.computeIfAbsent(container.id(), id -> new ContainerRunner(context, this, container));
    }

    void remove(String container) {
        Optional.ofNullable(runners.remove(container)).ifPresent(ContainerRunner::removed);
    }

    boolean isEmpty() {
        return runners.isEmpty();
    }

    void close() {
        closed = true;
        watcher.removed(revision().id());
    }

    Stream<ContainerRunner> runners() {
        return List.copyOf(runners.values()).stream();
    }

    Optional<ContainerRunner> runnerOf(String instance) {
        return runners()
                .filter(runner -> runner.instance()
                        .filter(one -> one.id().equals(instance))
                        .isPresent())
                .findFirst();
    }

    int replicas() {
        return replicas;
    }

    Workload workload() {
        Optional<String> pinned =
                context.watcher().connected() ? declaration.pinned() : Optional.of("the engine cannot be reached");
        Set<WorkloadTraits.Quirk> quirks = declaration.quirks();
        // Compose may be waiting for it, to start the services that depend on it.
        Optional<String> unseen = declaration.needed() && runners().anyMatch(ContainerRunner::justStartedByAnother)
                ? Optional.of("something else has just started it")
                : Optional.empty();
        return new Workload(
                revision(),
                replicas,
                version,
                runners().flatMap(runner -> runner.instance().stream()).toList(),
                replicas == 0
                        ? Optional.empty()
                        : declaration
                                .obstacle()
                                .or(backoff::obstacle)
                                .or(() -> runners()
                                        .flatMap(runner -> runner.obstacle().stream())
                                        .findFirst()),
                false,
                new WorkloadTraits(
                        declaration.template(),
                        quirks.contains(WorkloadTraits.Quirk.UNMETERED) ? declaration.containers() : 0,
                        false,
                        WorkloadTraits.Autoscaler.WAKELINE,
                        Optional.empty(),
                        pinned,
                        List.of(),
                        new RevisionUidAndOrder(
                                revision().id().name(), declaration.created().toEpochMilli()),
                        quirks,
                        unseen,
                        Optional.empty()),
                replicas > 0
                        ? Pause.NONE
                        : runners()
                                .map(ContainerRunner::pause)
                                .filter(pause -> pause != Pause.NONE)
                                .min(Comparator.naturalOrder())
                                .orElse(Pause.NONE));
    }

    Platform.Write wake() {
        return replicas == 0 ? resize(version, 1, Set.of()) : Platform.Write.CONFLICT;
    }

    Platform.Write resize(long expected, int wanted, Set<String> victims) {
        if (version != expected) {
            return Platform.Write.CONFLICT;
        }
        setReplicas(wanted);
        runners()
                .filter(runner -> wanted == 0
                        || runner.instance()
                                .filter(one -> victims.contains(one.id()))
                                .isPresent())
                .forEach(ContainerRunner::stop);
        runners()
                .filter(ContainerRunner::counts)
                .sorted(Comparator.comparing(runner -> runner.state() == ContainerRunner.State.STARTING))
                .skip(wanted)
                .forEach(ContainerRunner::stop);
        if (wanted == 0) {
            endBackoff();
        }
        changed();
        return Platform.Write.DONE;
    }

    Platform.Write pause(long expected) {
        Optional<ContainerRunner> kept = runners()
                .filter(runner -> runner.state() == ContainerRunner.State.READY)
                .findFirst();
        if (version != expected || kept.isEmpty()) {
            return resize(expected, 0, Set.of());
        }
        setReplicas(0);
        runners().filter(runner -> runner != kept.get()).forEach(ContainerRunner::stop);
        kept.get().beginPause();
        changed();
        return Platform.Write.DONE;
    }

    /** Refuses a write. Whoever sent it waits for another version before it tries again. */
    Platform.Write refuse() {
        setReplicas(replicas);
        changed();
        return Platform.Write.CONFLICT;
    }

    void retryStart() {
        endBackoff();
        changed();
    }

    private void endBackoff() {
        backoff.reset();
        holdingOff.clear();
    }

    void evict() {
        resize(version, 0, Set.of());
    }

    private void setReplicas(int next) {
        replicas = next;
        version = context.nextNumber();
    }

    @Override
    public void changed() {
        if (closed) {
            return;
        }
        int counted = (int) runners().filter(ContainerRunner::counts).count();
        if (counted > 0 && counted >= replicas) {
            mayReturn.clear();
        }
        if (counted > replicas) {
            setReplicas(counted);
        }
        if (counted < replicas
                && !holdingOff.isSet()
                && !mayReturn.isSet()
                && context.watcher().connected()
                && declaration.obstacle().isEmpty()) {
            startMissing(replicas - counted);
        }
        Workload now = workload();
        if (!now.equals(published)) {
            published = now;
            watcher.changed(now);
        }
    }

    private void startMissing(int missing) {
        List<ContainerRunner> paused = runners()
                .filter(runner -> runner.pause() != Pause.NONE)
                .limit(missing)
                .toList();
        paused.stream()
                .filter(runner -> runner.state() == ContainerRunner.State.PAUSED)
                .forEach(ContainerRunner::resume);
        // A recreated container shares its volumes and ports with the one that it replaces.
        runners()
                .collect(Collectors.groupingBy(
                        runner -> new ComposeLabels(runner.container()).replica(), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(same -> same.stream().allMatch(runner -> runner.state() == ContainerRunner.State.STOPPED))
                .map(same -> Collections.max(
                        same, Comparator.comparing(runner -> runner.container().created())))
                .limit((long) missing - paused.size())
                .forEach(ContainerRunner::start);
    }

    @Override
    public void started() {
        backoff.started();
    }

    @Override
    public void becameReady() {
        backoff.becameReady();
    }

    @Override
    public void failed(String instance, InstanceFailure failure, Duration readyFor) {
        LOG.warn("{}: instance {} {}", revision().id(), instance, failure.reason());
        watcher.crashed(revision().id(), new Crash(instance, failure.exitCode(), failure.reason()));
        if (replicas > 0) {
            holdingOff.setFor(backoff.failed(failure, readyFor).toMillis());
        }
    }

    @Override
    public void lowered() {
        setReplicas(Math.max(0, replicas - 1));
    }

    @Override
    public void stoppedByAnother() {
        boolean inProject =
                declaration.needed() || !declaration.settings().get(Keys.NEEDS).isEmpty();
        mayReturn.setFor(inProject ? PROJECT_HOLD_OFF_MILLIS : HOLD_OFF_MILLIS);
    }

    private void followStops() {
        setReplicas((int) runners().filter(ContainerRunner::counts).count());
        changed();
    }

    @Override
    public void holdOff() {
        holdingOff.setFor(HOLD_OFF_MILLIS);
    }
}
