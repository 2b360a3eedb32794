package io.wakeline.platform.process;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Instance;
import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.Crash;
import io.wakeline.platform.OutputLog;
import io.wakeline.platform.Platform.Write;
import io.wakeline.platform.instance.CrashBackoff;
import io.wakeline.platform.instance.InstanceFailure;
import io.wakeline.platform.instance.OutputLines;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Durations;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The instances of one revision. Only the platform's thread touches it. Every change ends in {@link #reconcile}, which
 * starts what is missing, publishes, and only then lets terminating instances be signalled.
 */
final class InstanceGroup {
    private static final Logger LOG = LoggerFactory.getLogger(InstanceGroup.class);

    private final ProcessContext context;
    private final List<ProcessInstance> instances = new ArrayList<>();
    private final CrashBackoff backoff = new CrashBackoff();
    private Revision revision;
    private String template;
    private int position;
    private int replicas;
    private long version;
    private boolean retired;
    private @Nullable Future<?> backoffTimer;
    private @Nullable Future<?> evictionTimer;
    private @Nullable Workload published;

    InstanceGroup(Revision revision, ProcessContext context) {
        this.revision = revision;
        this.template = template(revision.settings());
        this.context = context;
        this.version = context.nextNumber();
    }

    RevisionId id() {
        return revision.id();
    }

    Workload workload() {
        List<Instance> listed = new ArrayList<>();
        for (ProcessInstance process : instances) {
            if (!process.isPaused()) {
                listed.add(process.instance());
            }
        }
        return new Workload(
                revision,
                replicas,
                version,
                listed,
                backoff.obstacle(),
                retired,
                WorkloadTraits.of(template, new RevisionUidAndOrder(id().generation(), position)),
                replicas > 0 ? Pause.NONE : paused().map(ProcessInstance::pause).orElse(Pause.NONE));
    }

    /**
     * All that decides whether a start succeeds, so that fixing any of it gives a failed revision another try. The
     * history file stores it, so a setting that an earlier release lacks may count only where it is set.
     */
    static String template(Settings settings) {
        String terms = LaunchSettings.of(settings).digest()
                + String.join(
                        "\0",
                        Keys.READY_PATH.showIn(settings),
                        Keys.PROTOCOL.showIn(settings),
                        Keys.STOP_COMMAND.showIn(settings),
                        Keys.PROGRESS_DEADLINE.showIn(settings));
        if (settings.get(Keys.READY_COMMAND).isPresent()) {
            terms += "\0" + Keys.READY_COMMAND.showIn(settings);
        }
        terms += settings.get(Keys.ONCE) ? "\0once" : "";
        return UUID.nameUUIDFromBytes(terms.getBytes(StandardCharsets.UTF_8)).toString();
    }

    Optional<Integer> fixedPort() {
        return revision.settings().get(Keys.PORT);
    }

    boolean usesPort(int port) {
        return instances.stream().anyMatch(process -> process.port() == port);
    }

    /** Whether it holds the port with an instance that is not terminating. */
    boolean keepsPort(int port) {
        return !retired && instances.stream().anyMatch(process -> process.port() == port && process.current());
    }

    boolean hasInstances() {
        return !instances.isEmpty();
    }

    boolean stopping() {
        return instances.stream().anyMatch(ProcessInstance::terminating);
    }

    /** Whether all that it has is an instance whose pause-command has ended its turn. */
    boolean hasMadeWay() {
        return revision.settings().get(Keys.EXCLUSIVE).isPresent()
                && instances.stream().allMatch(process -> process.isPaused() && process.pause() == Pause.BY_COMMAND);
    }

    /** The instance that is paused, or on its way there. */
    private Optional<ProcessInstance> paused() {
        for (ProcessInstance process : instances) {
            if (process.pause() != Pause.NONE) {
                return Optional.of(process);
            }
        }
        return Optional.empty();
    }

    /** Whether its owner allows one copy at most, as is the default. A second could spoil the data of one that is stopping. */
    boolean singleInstance() {
        Settings settings = revision.settings();
        return settings.get(Keys.MAX_SCALE).orElse(settings.get(Keys.MIN_SCALE)) <= 1;
    }

    /** Takes on new settings, and its position among its app's revisions. */
    void reload(Revision next, int nextPosition) {
        position = nextPosition;
        Settings before = revision.settings();
        Settings after = next.settings();
        revision = next;
        retired = false;
        String nextTemplate = before.equals(after) ? template : template(after);
        if (!nextTemplate.equals(template)) {
            template = nextTemplate;
            resetBackoff();
        }
        for (ProcessInstance process : instances) {
            if (process.current()) {
                process.runner().reload(after);
            }
        }
    }

    void retire() {
        retired = true;
    }

    Write wake() {
        return replicas == 0 ? resize(version, 1, Set.of()) : Write.CONFLICT;
    }

    Write resize(long expected, int wanted, Set<String> victims) {
        if (version != expected) {
            return Write.CONFLICT;
        }
        version = context.nextNumber();
        replicas = wanted;
        current().stream()
                .filter(process ->
                        wanted == 0 || victims.contains(process.instance().id()))
                .forEach(ProcessInstance::terminate);
        current().stream()
                .sorted(Comparator.comparing(process -> !process.instance().ready()))
                .skip(wanted)
                .forEach(ProcessInstance::terminate);
        if (wanted == 0) {
            paused().ifPresent(ProcessInstance::terminate);
            resetBackoff();
        }
        reconcile();
        return Write.DONE;
    }

    Write pause(long expected) {
        Optional<ProcessInstance> kept =
                current().stream().filter(process -> process.instance().ready()).findFirst();
        if (version != expected || kept.isEmpty()) {
            return resize(expected, 0, Set.of());
        }
        version = context.nextNumber();
        replicas = 0;
        kept.get().beginPause(revision.settings());
        current().forEach(ProcessInstance::terminate);
        resetBackoff();
        reconcile();
        return Write.DONE;
    }

    /** Takes a ready instance that refuses connections for crashed. */
    void unreachable(String instance) {
        for (ProcessInstance process : instances) {
            if (process.instance().id().equals(instance) && process.instance().ready()) {
                process.runner().checkListening(process.instance().address());
            }
        }
    }

    /** Empty if there is no such instance. */
    Optional<CompletionStage<BusyAnswer>> checkBusy(String instance) {
        return instances.stream()
                .filter(process -> process.instance().id().equals(instance))
                .findFirst()
                .map(process -> process.checkBusy(revision, context.prober()));
    }

    /**
     * A retired group is in no rollout that would evict it, and a busy check could keep it in another's way for good. So
     * it has its stop timeout from now.
     */
    void makeWayFor(InstanceGroup waiting) {
        if (!retired || replicas == 0 || revision.settings().get(Keys.ONCE) || evictionTimer != null) {
            return;
        }
        Duration timeout = revision.settings().get(Keys.STOP_TIMEOUT);
        String label = OutputLines.label(id());
        LOG.info("[{}] keeps {} from starting, and has {} to finish", label, waiting.id(), Durations.show(timeout));
        evictionTimer = context.after(timeout, () -> {
            evictionTimer = null;
            if (retired && replicas > 0 && waiting.current().size() < waiting.replicas) {
                LOG.warn(
                        "[{}] stopping with requests or work still open, because {} has waited for the stop-timeout",
                        label,
                        waiting.id());
                scaleToZero();
            }
        });
    }

    void retryStart() {
        resetBackoff();
        reconcile();
    }

    void scaleToZero() {
        resize(version, 0, Set.of());
    }

    void reconcile() {
        startMissing();
        Workload now = workload();
        if (!now.equals(published)) {
            published = now;
            context.publish(now);
        }
        for (ProcessInstance process : instances) {
            if (process.terminating()) {
                process.runner().stop();
            }
        }
        if (retired && replicas == 0 && instances.isEmpty()) {
            context.remove(this);
        }
    }

    private List<ProcessInstance> current() {
        return instances.stream().filter(ProcessInstance::current).toList();
    }

    private void startMissing() {
        Optional<ProcessInstance> paused = paused();
        if (paused.isPresent()) {
            if (replicas == 0 || !paused.get().isPaused()) {
                return;
            }
            paused.get().resume(paused.get().name() + "." + context.nextNumber());
        }
        if (replicas == 0) {
            return;
        }
        boolean alone = workload().runsAlone();
        while (backoffTimer == null && current().size() < replicas && (!alone || instances.isEmpty())) {
            try {
                Optional<Integer> port = context.portFor(this);
                if (port.isEmpty()) {
                    return;
                }
                start(port.get());
            } catch (IOException e) {
                backOff(InstanceFailure.cannotStart(e), Duration.ZERO);
            }
        }
    }

    private void start(int port) {
        String name = id().name() + "-" + context.nextNumber();
        OutputLog.InstanceOutput output = context.output().open(id().app(), name);
        ProcessInstance process = new ProcessInstance(
                name,
                port,
                self -> new InstanceRunner(revision, port, context, output::add, new RunnerEvents(self, output)));
        instances.add(process);
        context.register(process.runner());
        process.runner().start();
    }

    private void backOff(InstanceFailure failure, Duration readyFor) {
        Duration wait = backoff.failed(failure, readyFor);
        LOG.warn("[{}] {}; trying again in {} ms", OutputLines.label(id()), failure.reason(), wait.toMillis());
        cancelBackoffTimer();
        backoffTimer = context.after(wait, () -> {
            backoffTimer = null;
            reconcile();
        });
    }

    private void resetBackoff() {
        backoff.reset();
        cancelBackoffTimer();
    }

    private void cancelBackoffTimer() {
        if (backoffTimer != null) {
            backoffTimer.cancel(false);
            backoffTimer = null;
        }
    }

    /** Brings a runner's events to the platform's thread, where those of a terminating instance no longer matter. */
    private final class RunnerEvents implements InstanceRunner.Events {
        private final ProcessInstance process;

        private final OutputLog.InstanceOutput output;
        private OutputLog.Ending ending = OutputLog.Ending.STOPPED;
        private String cause = "stopped";

        RunnerEvents(ProcessInstance process, OutputLog.InstanceOutput output) {
            this.process = process;
            this.output = output;
        }

        @Override
        public void started() {
            unlessTerminating(backoff::started);
        }

        @Override
        public void ready(InetSocketAddress address) {
            unlessTerminating(() -> {
                process.ready(address);
                backoff.becameReady();
            });
        }

        @Override
        public void paused() {
            unlessTerminating(process::paused);
        }

        @Override
        public void failed(InstanceFailure failure) {
            unlessTerminating(() -> {
                if (process.current()) {
                    backOff(failure, process.readyFor());
                } else {
                    LOG.warn("[{}] {}", OutputLines.label(id()), failure.reason());
                }
                ending = process.instance().ready() || !process.current()
                        ? OutputLog.Ending.CRASHED
                        : OutputLog.Ending.FAILED_TO_START;
                cause = failure.reason();
                context.crashed(id(), new Crash(process.name(), failure.exitCode(), failure.reason()));
                process.terminate();
            });
        }

        @Override
        public void gone() {
            context.execute(() -> {
                output.remark(cause);
                output.close(ending);
                instances.remove(process);
                reconcile();
                context.unregister(process.runner(), id().app(), process.port());
            });
        }

        private void unlessTerminating(Runnable change) {
            context.execute(() -> {
                if (!process.terminating()) {
                    change.run();
                    reconcile();
                }
            });
        }
    }
}
