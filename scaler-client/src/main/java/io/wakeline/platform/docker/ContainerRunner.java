package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.Instance;
import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.platform.instance.InstanceFailure;
import io.wakeline.problem.RootCause;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One container as an instance. Belongs to the platform's thread.
 *
 * <pre>
 * STOPPED -> STARTING -> READY -> PAUSING -> PAUSED -> STARTING ...     any -> STOPPING -> STOPPED
 *                     -> COMPLETED, if it runs once
 * </pre>
 *
 * Others start, stop and pause it too, so the engine's word wins.
 */
final class ContainerRunner implements ContainerReadiness.Subject {
    /** The revision that it belongs to. Whoever calls the runner calls {@link #changed} afterwards. */
    interface Owner {
        Revision revision();

        void started();

        void becameReady();

        void failed(String instance, InstanceFailure failure, Duration readyFor);

        /** An instance that counted is paused or has ended, and is not to be replaced. */
        void lowered();

        void stoppedByAnother();

        /** Nothing is to be started for a moment. */
        void holdOff();

        void changed();
    }

    enum State {
        STOPPED,
        STARTING,
        READY,
        COMPLETED,
        PAUSING,
        PAUSED,
        STOPPING
    }

    private static final Logger LOG = LoggerFactory.getLogger(ContainerRunner.class);
    private static final long RETRY_MILLIS = 1000;

    private final DockerContext context;
    private final Owner owner;
    private final ContainerCalls calls;
    private final ComposeHandover handover;
    private Container container;
    private State state = State.STOPPED;
    private Pause pause = Pause.NONE;
    private String instanceId = "";
    private InetSocketAddress address = ContainerReadiness.NO_ADDRESS;
    private Optional<String> unreachable = Optional.empty();
    private @Nullable ContainerRun run;
    private @Nullable ContainerReadiness readiness;

    /** Whether Wakeline has started it, and no reading has yet shown what came of that. */
    private boolean startSent;
    /** When Wakeline last started it, by which time the last output of the run before had been written. */
    private Instant lastStart = Instant.EPOCH;
    /** Whether it is stopped because it seems to have crashed. The event that says otherwise can come later. */
    private boolean crashed;

    ContainerRunner(DockerContext context, Owner owner, Container container) {
        this.context = context;
        this.owner = owner;
        this.container = container;
        this.calls = new ContainerCalls(context, container.id(), owner::changed);
        this.handover = new ComposeHandover(context.vertx(), owner::changed);
    }

    @Override
    public Container container() {
        return container;
    }

    State state() {
        return state;
    }

    Pause pause() {
        return pause;
    }

    Optional<String> obstacle() {
        return state == State.STARTING ? unreachable : Optional.empty();
    }

    /** Whether it counts toward the replicas. */
    boolean counts() {
        return state == State.STARTING || state == State.READY || state == State.COMPLETED;
    }

    /** Whether whoever started it may still be waiting for it. */
    boolean justStartedByAnother() {
        return counts() && handover.isUnderWay();
    }

    Optional<Instance> instance() {
        Instance.Phase phase = !counts() || (run != null && run.signalled())
                ? Instance.Phase.TERMINATING
                : state == State.STARTING ? Instance.Phase.STARTING : Instance.Phase.READY;
        return state == State.STOPPED || state == State.PAUSED
                ? Optional.empty()
                : Optional.of(new Instance(instanceId, address, phase));
    }

    private Settings settings() {
        return owner.revision().settings();
    }

    private ContainerActions actions() {
        return new ContainerActions(context, container, settings());
    }

    private void enter(State next) {
        if (next == State.STARTING && (!counts() || state == State.COMPLETED)) {
            instanceId = container.name() + "-" + context.nextNumber();
        }
        state = next;
        calls.dropResults();
        crashed = false;
        pause = next == State.PAUSING || next == State.PAUSED ? pause : Pause.NONE;
        if (readiness != null) {
            readiness.cancel();
            readiness = null;
        }
    }

    private void enter(State next, Pause how) {
        pause = how;
        enter(next);
    }

    void start() {
        enter(State.STARTING);
        address = ContainerReadiness.NO_ADDRESS;
        startSent = true;
        lastStart = Instant.now();
        handover.end();
        calls.change(actions().start(), () -> {}, failure -> {
            if (failure instanceof EngineException refusal
                    && !EngineException.isNotFound(refusal)
                    && !EngineException.isConflict(refusal)) {
                startSent = false;
                enter(State.STOPPED);
                owner.failed(instanceId, InstanceFailure.cannotStart(refusal), Duration.ZERO);
            }
        });
    }

    void beginPause() {
        Consumer<Throwable> failed = failure -> fail("could not be paused: " + RootCause.message(failure));
        if (Pause.of(settings()) == Pause.FROZEN) {
            enter(State.PAUSING, Pause.FROZEN);
            calls.change(actions().freeze(), () -> enter(State.PAUSED), failed);
        } else {
            pauseByCommand(failed);
        }
    }

    private void pauseByCommand(Consumer<Throwable> failed) {
        enter(State.PAUSING, Pause.BY_COMMAND);
        Objects.requireNonNull(run).pausedByCommand = true;
        calls.whenDone(actions().runPauseCommand(), () -> enter(State.PAUSED), failed);
    }

    void resume() {
        boolean frozen = pause == Pause.FROZEN;
        enter(State.STARTING);
        if (!frozen) {
            resumeByCommand(failure -> fail("could not be resumed: " + RootCause.message(failure)));
            return;
        }
        calls.change(actions().thaw(), this::thawed, failure -> {
            LOG.warn("{}: cannot unpause {}: {}", owner.revision().id(), container.name(), RootCause.message(failure));
            enter(State.PAUSED, Pause.FROZEN);
            owner.holdOff();
        });
    }

    private void thawed() {
        ContainerRun known = Objects.requireNonNull(run);
        if (known.pausedByCommand) {
            resumeByCommand(failure -> awaitReady(false));
        } else if (known.wasReady()) {
            ready(address);
        } else {
            awaitReady(true);
        }
    }

    private void resumeByCommand(Consumer<Throwable> failed) {
        ContainerRun known = Objects.requireNonNull(run);
        calls.whenDone(
                actions().runResumeCommand(),
                () -> {
                    known.pausedByCommand = false;
                    awaitReady(false);
                },
                failed);
    }

    /** Undoes a pause for good. Without {@code pause-after}, a container was frozen by someone else. */
    Future<?> giveBack() {
        return actions()
                .undoPause(
                        pause == Pause.FROZEN
                                && settings().get(Keys.PAUSE_AFTER).isPresent(),
                        pause == Pause.BY_COMMAND);
    }

    void stop() {
        if (state == State.STOPPED || state == State.COMPLETED) {
            enter(State.STOPPED);
        } else if (state != State.STOPPING) {
            enter(State.STOPPING);
            if (calls.isCurrent()) {
                sendStop();
            }
        }
    }

    private void sendStop() {
        calls.change(
                actions().stop(run != null && run.pausedByCommand).recover(failure -> {
                    LOG.warn(
                            "{}: cannot stop {}, and will try again: {}",
                            owner.revision().id(),
                            container.name(),
                            RootCause.message(failure));
                    return context.vertx().timer(RETRY_MILLIS).mapEmpty();
                }),
                () -> {},
                failure -> {});
    }

    private void fail(String reason) {
        ContainerRun known = Objects.requireNonNull(run);
        if (!known.signalled()) {
            known.failure = Optional.of(reason);
            owner.failed(known.output.name, InstanceFailure.crash(reason), known.readyFor());
        }
        stop();
    }

    /** {@code mayBePaused} says that its pause-command may have run before this runner was made. */
    void observe(EngineWatcher.Reading reading, boolean mayBePaused) {
        if (!calls.accept(reading)) {
            return;
        }
        Container before = container;
        container = reading.container();

        if (run != null && !run.goesOnIn(container)) {
            ended(run, false);
        }
        // A short run can be over before the first reading.
        if (run == null && (container.isUp() || !container.startedAt().equals(before.startedAt()))) {
            // The engine notes a start after the first lines may have been printed.
            ContainerRun begun = began(mayBePaused, container.isUp() ? container.finishedAt() : before.finishedAt());
            if (!container.isUp()) {
                ended(begun, false);
            }
        }
        startSent = false;
        if (run != null) {
            follow(run, before);
        } else if (container.status() == Container.Status.RESTARTING && state == State.STOPPING) {
            sendStop();
        } else if (container.status() == Container.Status.RESTARTING) {
            enter(State.STARTING);
        } else if (state == State.STARTING) {
            enter(State.STOPPED);
            owner.holdOff(); // The start was lost, or the container is being removed.
        } else if (state == State.STOPPING) {
            enter(State.STOPPED);
        }
    }

    private ContainerRun began(boolean mayBePaused, Instant outputSince) {
        if (state != State.STOPPING) {
            enter(State.STARTING);
        }
        ContainerRun begun = new ContainerRun(
                container.startedAt(),
                new RunOutput(context, owner.revision().id().app(), instanceId),
                !startSent,
                new ExpiringFlag(context.vertx(), owner::changed));
        run = begun;
        begun.output.follow(container, Collections.max(List.of(outputSince, lastStart)));
        begun.pausedByCommand = mayBePaused
                && Pause.of(settings()) == Pause.BY_COMMAND
                && settings().get(Keys.RESUME_COMMAND).isPresent()
                && !settings().get(Keys.ONCE);
        if (begun.startedByAnother) {
            handover.begin(container);
        }
        owner.started();
        if (state == State.STARTING && container.status() == Container.Status.RUNNING) {
            takeOn(begun);
        }
        return begun;
    }

    /** One that may be paused by its command is brought to a known state. It is never stopped for that. */
    private void takeOn(ContainerRun begun) {
        if (!begun.pausedByCommand) {
            awaitReady(true);
        } else if (settings().get(Keys.EXCLUSIVE).isEmpty()) {
            resumeByCommand(failure -> awaitReady(false));
        } else {
            pauseByCommand(failure -> {
                enter(State.STARTING);
                awaitReady(false);
            });
        }
    }

    /** Takes in what others have done to a run that goes on. */
    private void follow(ContainerRun known, Container before) {
        boolean frozen = container.status() == Container.Status.PAUSED;
        known.inGap = false;
        known.output.resume(container);
        handover.follow(before, container);
        if (state == State.STOPPING) {
            sendStop();
        } else if (frozen && pause != Pause.FROZEN) {
            boolean counted = counts();
            enter(State.PAUSED, Pause.FROZEN);
            if (counted) {
                owner.lowered();
            }
        } else if (!frozen && state == State.PAUSED && pause == Pause.FROZEN) {
            enter(State.STARTING);
            thawed();
        } else if (container.health() == Container.Health.FAILING && before.health() != Container.Health.FAILING) {
            checkAgain("its healthcheck fails");
        }
    }

    private void ended(ContainerRun over, boolean removed) {
        run = null;
        boolean counted = counts();
        boolean once = settings().get(Keys.ONCE);
        ContainerRun.End end = over.end(container, state == State.STOPPING, removed, once);
        switch (end.cause()) {
            // A restart policy may have started it again just before the stop.
            case OWN_STOP -> enter(container.status() == Container.Status.STOPPED ? State.STOPPED : State.STOPPING);
            case COMPLETED -> {
                enter(State.COMPLETED);
                owner.becameReady();
                if (over.startedByAnother) {
                    handover.begin(container);
                }
            }
            case OTHERS_STOP -> stoppedByAnother();
            case CRASH -> {
                enter(State.STOPPED);
                owner.failed(
                        over.output.name,
                        new InstanceFailure(end.reason(), InstanceFailure.Kind.CRASH, OptionalInt.of(end.exitCode())),
                        over.readyFor());
                if (counted && once && over.startedByAnother) {
                    owner.lowered(); // Whether to run it again is for whoever ran it.
                } else {
                    crashed = counted;
                }
            }
        }
    }

    private void stoppedByAnother() {
        LOG.info("{}: {} has been stopped by something else", owner.revision().id(), container.name());
        enter(State.STOPPED);
        owner.stoppedByAnother();
    }

    void eventsLost() {
        if (run != null) {
            run.inGap = true;
        }
    }

    /** It is gone, or no longer this revision's. */
    void removed() {
        if (run != null) {
            ended(run, true);
        }
        enter(State.STOPPED);
    }

    /** Another's stop takes it out of rotation at the signal, so that requests wait for its successor. */
    void onEvent(String action, JsonObject attributes, Instant at) {
        if (run != null) {
            run.onEvent(container, action, attributes, at);
        } else if (crashed && action.equals("stop")) {
            stoppedByAnother();
        }
    }

    /** Takes a ready container out of rotation until it is ready again. */
    void checkAgain(String why) {
        if (state == State.READY) {
            LOG.warn(
                    "{}: {} gets no requests for now, because {}",
                    owner.revision().id(),
                    container.name(),
                    why);
            enter(State.STARTING);
            awaitReady(true);
        }
    }

    private void awaitReady(boolean engineIsCurrent) {
        if (!settings().get(Keys.ONCE)) {
            ContainerReadiness next = new ContainerReadiness(context, owner.revision(), this, engineIsCurrent);
            readiness = next;
            context.vertx().runOnContext(soon -> next.poll());
        }
    }

    @Override
    public void unreachable(Optional<String> why) {
        unreachable = why;
        owner.changed();
    }

    @Override
    public void ready(InetSocketAddress at) {
        address = at;
        enter(State.READY);
        Objects.requireNonNull(run).becameReady();
        owner.becameReady();
        owner.changed();
    }
}
