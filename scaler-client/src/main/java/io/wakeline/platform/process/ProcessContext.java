package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.wakeline.app.AppId;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Crash;
import io.wakeline.platform.OutputLog;
import io.wakeline.platform.Platform.Watcher;
import io.wakeline.platform.WatcherList;
import io.wakeline.probe.Prober;
import io.wakeline.time.Clock;
import io.wakeline.time.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the instance groups share: ports, watchers and threads.
 *
 * <p>One thread, the platform's, owns all state and makes every call to a watcher. It never waits for a process. Other
 * threads may call only {@link #execute}, {@link #threads}, {@link #output} and {@link #kill}. The executors are never shut down, so a
 * late call is answered like any other; their threads end when idle.
 */
final class ProcessContext implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessContext.class);

    private final ScheduledThreadPoolExecutor platformThread =
            new ScheduledThreadPoolExecutor(1, new DaemonThreads("wakeline-platform"));
    private final Executor threads = Executors.newCachedThreadPool(new DaemonThreads("wakeline-process"));
    private final Map<RevisionId, InstanceGroup> groups = new LinkedHashMap<>();
    private final WatcherList watchers = new WatcherList();
    private final Set<InstanceRunner> runners = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> allStopped = new CompletableFuture<>();
    private final OutputLog output = new OutputLog(Clock.SYSTEM);
    private final SignalSender signals = new SignalSender();
    private final Prober prober;
    private volatile boolean killed;
    private boolean closed;
    private long lastNumber;

    ProcessContext(Prober prober) {
        this.prober = prober;
    }

    OutputLog output() {
        return output;
    }

    SignalSender signals() {
        return signals;
    }

    Prober prober() {
        return prober;
    }

    @Override
    public void execute(Runnable task) {
        platformThread.execute(() -> guarded(task));
    }

    Future<?> after(Duration delay, Runnable task) {
        return platformThread.schedule(() -> guarded(task), delay.toNanos(), NANOSECONDS);
    }

    /** For work that blocks. */
    Executor threads() {
        return threads;
    }

    /** Only grows, so that a revision that is removed and comes back repeats no version or instance id. */
    long nextNumber() {
        return ++lastNumber;
    }

    /** The group, unless it is unknown or the platform is closed. */
    Optional<InstanceGroup> group(RevisionId id) {
        return closed ? Optional.empty() : Optional.ofNullable(groups.get(id));
    }

    void apply(List<Revision> revisions) {
        if (closed) {
            return;
        }
        List<InstanceGroup> known = List.copyOf(groups.values());
        known.forEach(InstanceGroup::retire);
        Map<AppId, Integer> places = new HashMap<>();
        for (Revision revision : revisions) {
            groups.computeIfAbsent(revision.id(), id -> new InstanceGroup(revision, this))
                    .reload(revision, places.merge(revision.id().app(), 1, Integer::sum));
        }
        // New groups first, so that a renamed app's hosts lead somewhere throughout.
        List<InstanceGroup> all = List.copyOf(groups.values());
        all.subList(known.size(), all.size()).forEach(InstanceGroup::reconcile);
        known.forEach(InstanceGroup::reconcile);
    }

    void watch(Watcher watcher) {
        watchers.add(watcher);
        groups.values().forEach(group -> guarded(() -> watcher.changed(group.workload())));
    }

    void publish(Workload workload) {
        watchers.changed(workload);
    }

    void crashed(RevisionId id, Crash crash) {
        watchers.crashed(id, crash);
    }

    void remove(InstanceGroup group) {
        if (groups.remove(group.id(), group)) {
            watchers.removed(group.id());
        }
    }

    /** The port for a new instance, or nothing while one on its way out still has the port or must be gone first. */
    Optional<Integer> portFor(InstanceGroup group) throws IOException {
        List<InstanceGroup> blocking = groups.values().stream()
                .filter(other -> mustWaitFor(group, other))
                .toList();
        if (!blocking.isEmpty()) {
            blocking.forEach(other -> other.makeWayFor(group));
            return Optional.empty();
        }
        if (group.fixedPort().isEmpty()) {
            return Optional.of(LoopbackPorts.freePort(this::reserved));
        }
        int port = group.fixedPort().get();
        for (InstanceGroup other : groups.values()) {
            if (other.keepsPort(port)) {
                throw new IOException("port " + port + " is in use by " + other.id());
            }
            if (other.usesPort(port)) {
                other.makeWayFor(group);
                return Optional.empty();
            }
        }
        return Optional.of(port);
    }

    private static boolean mustWaitFor(InstanceGroup group, InstanceGroup other) {
        boolean sameName = other.id().plain().equals(group.id().plain());
        boolean sibling = other != group && other.id().app().equals(group.id().app());
        return (sameName && group.singleInstance() && other.stopping())
                || (sibling
                        && other.hasInstances()
                        && (sameName || !other.hasMadeWay())
                        && other.workload().excludes(group.workload()));
    }

    void register(InstanceRunner runner) {
        runners.add(runner);
        if (killed) {
            threads.execute(runner::kill);
        }
    }

    /** The runner's processes are gone, and its port is free for whoever waits for it. */
    void unregister(InstanceRunner runner, AppId app, int port) {
        runners.remove(runner);
        for (InstanceGroup group : List.copyOf(groups.values())) {
            if (group.id().app().equals(app) || group.fixedPort().equals(Optional.of(port))) {
                group.reconcile();
            }
        }
        completeIfAllStopped();
    }

    /** Stops every instance for good. The future completes when all are gone. */
    CompletableFuture<Void> close() {
        closed = true;
        List.copyOf(groups.values()).forEach(InstanceGroup::scaleToZero);
        platformThread.setKeepAliveTime(1, SECONDS);
        platformThread.allowCoreThreadTimeOut(true);
        completeIfAllStopped();
        return allStopped;
    }

    void kill() {
        killed = true;
        // Queued ahead of the exits, so that they are not taken for crashes.
        execute(this::close);
        runners.forEach(InstanceRunner::kill);
    }

    private void completeIfAllStopped() {
        if (closed && runners.isEmpty()) {
            allStopped.complete(null);
        }
    }

    private boolean reserved(int port) {
        return groups.values().stream()
                .anyMatch(group -> group.usesPort(port) || group.fixedPort().equals(Optional.of(port)));
    }

    private static void guarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LOG.error("Unexpected failure on the platform's thread", e);
        }
    }
}
