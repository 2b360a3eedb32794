package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.Instance;
import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.platform.OutputLog;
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
import java.util.function.Supplier;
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
 * Others start, stop and pause it too, so the engine's word wins. One call to the engine is under way at most, and only a
 * reading that began after the last call is believed.
 */
final class ContainerRunner implements ContainerReadiness.Subject {
    /** The revision that it belongs to. Each call but the first is followed by {@link #changed}. */
    interface Owner {
        Revision revision();

        void started();

        void becameReady();

        void failed(String instance, InstanceFailure failure, Duration readyFor);

        /** Another has stopped or paused an instance that counted. */
        void lowered();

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

    /** A container that has outlived another's stop signal by this long goes back into rotation. */
    private static final long SIGNAL_MILLIS = 15_000;

    private static final long RETRY_MILLIS = 1000;

    private final DockerContext context;
    private final Owner owner;
    private Container container;
    private State state = State.STOPPED;
    private Pause pause = Pause.NONE;
    private String instanceId = "";
    private InetSocketAddress address = ContainerReadiness.NO_ADDRESS;
    private Optional<String> unreachable = Optional.empty();
    private @Nullable ContainerRun run;
    private @Nullable ContainerReadiness readiness;
    /** Counts changes of state, so that what was begun in one state does nothing in another. */
    private long step;

    /** When Wakeline last started it, by which time the last output of the run before had been written. */
    private Instant lastStart = Instant.EPOCH;

    private boolean calling;
    private long believedFrom;
    private boolean current = true;
    /** When its last run before a start of Wakeline's began, until a reading shows what came of that. */
    private Optional<Instant> startedAfter = Optional.empty();

    ContainerRunner(DockerContext context, Owner owner, Container container) {
        this.context = context;
        this.owner = owner;
        this.container = container;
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

    Optional<Instance> instance() {
        Instance.Phase phase = !counts() || (run != null && run.signalled)
                ? Instance.Phase.TERMINATING
                : state == State.STARTING ? Instance.Phase.STARTING : Instance.Phase.READY;
        return state == State.STOPPED || state == State.PAUSED
                ? Optional.empty()
                : Optional.of(new Instance(instanceId, address, phase));
    }

    private Settings settings() {
        return owner.revision().settings();
    }

    private void enter(State next) {
        if (next == State.STARTING && !counts()) {
            instanceId = container.name() + "-" + context.nextNumber();
        }
        state = next;
        step++;
        pause = next == State.PAUSING || next == State.PAUSED ? pause : Pause.NONE;
        if (readiness != null) {
            readiness.cancel();
            readiness = null;
        }
    }

    void start() {
        enter(State.STARTING);
        address = ContainerReadiness.NO_ADDRESS;
        startedAfter = Optional.of(container.startedAt());
        lastStart = Instant.now();
        call(() -> context.engine().change(container.id(), "start"), () -> {}, failure -> {
            if (failure instanceof EngineException
                    && !EngineException.isNotFound(failure)
                    && !EngineException.isConflict(failure)) {
                startedAfter = Optional.empty();
                enter(State.STOPPED);
                owner.failed(instanceId, InstanceFailure.cannotStart((EngineException) failure), Duration.ZERO);
            }
        });
    }

    void beginPause() {
        pause = Pause.of(settings());
        enter(State.PAUSING);
        Consumer<Throwable> failed = failure -> fail("could not be paused: " + RootCause.message(failure));
        if (pause == Pause.FROZEN) {
            call(() -> context.engine().change(container.id(), "pause"), () -> enter(State.PAUSED), failed);
        } else {
            whenDone(pauseByCommand(), () -> enter(State.PAUSED), failed);
        }
    }

    private Future<Void> pauseByCommand() {
        Objects.requireNonNull(run).pausedByCommand = true;
        return context.exec().require(container.id(), Keys.PAUSE_COMMAND, settings(), Keys.STOP_TIMEOUT);
    }

    void resume() {
        boolean frozen = pause == Pause.FROZEN;
        enter(State.STARTING);
        if (!frozen) {
            resumeByCommand(failure -> fail("could not be resumed: " + RootCause.message(failure)));
            return;
        }
        call(() -> context.engine().change(container.id(), "unpause"), this::thawed, failure -> {
            LOG.warn("{}: cannot unpause {}: {}", owner.revision().id(), container.name(), RootCause.message(failure));
            pause = Pause.FROZEN;
            enter(State.PAUSED);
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
        whenDone(
                context.exec().require(container.id(), Keys.RESUME_COMMAND, settings(), Keys.PROGRESS_DEADLINE),
                () -> {
                    known.pausedByCommand = false;
                    awaitReady(false);
                },
                failed);
    }

    void stop() {
        if (state == State.STOPPED || state == State.COMPLETED) {
            enter(State.STOPPED);
        } else if (state != State.STOPPING) {
            enter(State.STOPPING);
            if (!calling && current) {
                sendStop();
            }
        }
    }

    /** An exclusive app is not resumed by its command, which would take back what another is using. */
    private void sendStop() {
        Settings settings = settings();
        boolean resumes = run != null
                && run.pausedByCommand
                && settings.get(Keys.EXCLUSIVE).isEmpty()
                && settings.get(Keys.RESUME_COMMAND).isPresent();
        // The engine takes whole seconds.
        String limit = settings.has(Keys.STOP_TIMEOUT)
                ? "?t=" + settings.get(Keys.STOP_TIMEOUT).plusMillis(999).toSeconds()
                : "";
        call(
                () -> (container.status() == Container.Status.PAUSED
                                ? context.engine().change(container.id(), "unpause")
                                : Future.succeededFuture())
                        .transform(thawed -> resumes
                                ? context.exec()
                                        .require(container.id(), Keys.RESUME_COMMAND, settings, Keys.STOP_TIMEOUT)
                                : Future.succeededFuture())
                        .transform(resumed -> context.engine().change(container.id(), "stop" + limit))
                        .recover(failure -> {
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
        known.failure = Optional.of(reason);
        owner.failed(known.output.name, InstanceFailure.crash(reason), known.readyFor());
        stop();
    }

    private void call(Supplier<Future<?>> change, Runnable done, Consumer<Throwable> failed) {
        calling = true;
        current = false;
        whenDone(
                        change.get().andThen(result -> {
                            calling = false;
                            believedFrom = context.nextNumber();
                        }),
                        done,
                        failed)
                .onComplete(result -> context.watcher().refresh(container.id()));
    }

    private Future<?> whenDone(Future<?> work, Runnable done, Consumer<Throwable> failed) {
        long begun = step;
        return work.andThen(result -> {
            if (step == begun) {
                if (result.succeeded()) {
                    done.run();
                } else {
                    failed.accept(result.cause());
                }
                owner.changed();
            }
        });
    }

    /** {@code atStartUp} says that an earlier Wakeline may have run its pause-command. */
    void observe(EngineWatcher.Reading reading, boolean atStartUp) {
        if (calling || reading.serial() < believedFrom) {
            return;
        }
        Container before = container;
        container = reading.container();
        current = true;
        if (run != null && (!container.isUp() || !container.startedAt().equals(run.startedAt))) {
            ended(run, false);
        }
        boolean ranBriefly = startedAfter
                .filter(earlier -> !earlier.equals(container.startedAt()))
                .isPresent();
        startedAfter = Optional.empty();
        if (run == null && (container.isUp() || ranBriefly)) {
            // The engine notes a start after the first lines may have been printed.
            ContainerRun begun = began(atStartUp, container.isUp() ? container.finishedAt() : before.finishedAt());
            if (!container.isUp()) {
                ended(begun, false);
            }
        }
        if (run != null) {
            follow(run, before);
        } else if (container.status() == Container.Status.RESTARTING) {
            if (state == State.STOPPING) {
                sendStop();
            } else {
                enter(State.STARTING);
            }
        } else if (state == State.STARTING || state == State.STOPPING) {
            if (state == State.STARTING) {
                owner.holdOff(); // The start was lost, or the container is being removed.
            }
            enter(State.STOPPED);
        }
    }

    private ContainerRun began(boolean atStartUp, Instant outputSince) {
        boolean stopping = state == State.STOPPING;
        if (state == State.COMPLETED || !counts()) {
            enter(State.STOPPED);
            enter(State.STARTING);
        }
        ContainerRun begun = new ContainerRun(
                container.startedAt(),
                new RunOutput(context, owner.revision().id().app(), instanceId));
        run = begun;
        begun.output.follow(container, Collections.max(List.of(outputSince, lastStart)));
        begun.pausedByCommand = atStartUp
                && Pause.of(settings()) == Pause.BY_COMMAND
                && settings().get(Keys.RESUME_COMMAND).isPresent()
                && !settings().get(Keys.ONCE);
        owner.started();
        if (stopping) {
            enter(State.STOPPING);
        } else if (container.status() == Container.Status.RUNNING) {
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
            pause = Pause.BY_COMMAND;
            enter(State.PAUSING);
            whenDone(pauseByCommand(), () -> enter(State.PAUSED), failure -> {
                enter(State.STARTING);
                awaitReady(false);
            });
        }
    }

    /** Takes in what others have done to a run that goes on. */
    private void follow(ContainerRun known, Container before) {
        boolean frozen = container.status() == Container.Status.PAUSED;
        known.output.resume(container);
        if (state == State.STOPPING) {
            sendStop();
        } else if (frozen && pause != Pause.FROZEN) {
            boolean counted = counts();
            pause = Pause.FROZEN;
            enter(State.PAUSED);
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

        int code = container.startedAt().equals(over.startedAt) && container.status() != Container.Status.RUNNING
                ? container.exitCode()
                : over.exitCode.orElse(0);
        boolean ours = state == State.STOPPING;
        boolean counted = counts();
        String exit = "exited with code " + code + (container.outOfMemory() ? ", out of memory" : "");
        if (!ours && !removed && !over.signalled && code == 0 && settings().get(Keys.ONCE)) {
            over.output.close(OutputLog.Ending.STOPPED, "completed");
            enter(State.COMPLETED);
            owner.becameReady();
            return;
        }
        // A restart policy may have started it again just before the stop.
        enter(ours && container.status() != Container.Status.STOPPED && !removed ? State.STOPPING : State.STOPPED);
        if (ours) {
            over.output.close(
                    over.failure.isPresent() ? OutputLog.Ending.CRASHED : OutputLog.Ending.STOPPED,
                    over.failure.orElse("stopped"));
        } else if (removed || over.signalled || (over.wasReady() && (code == 0 || code == 128 + 15))) {
            LOG.info(
                    "{}: {} has been stopped by something else",
                    owner.revision().id(),
                    container.name());
            over.output.close(OutputLog.Ending.STOPPED, "stopped by something else");
            owner.holdOff();
            if (counted) {
                owner.lowered();
            }
        } else {
            over.output.close(over.wasReady() ? OutputLog.Ending.CRASHED : OutputLog.Ending.FAILED_TO_START, exit);
            owner.failed(
                    over.output.name,
                    new InstanceFailure(exit, InstanceFailure.Kind.CRASH, OptionalInt.of(code)),
                    over.readyFor());
        }
    }

    /** It is gone, or no longer this revision's. */
    void removed() {
        if (run != null) {
            ended(run, true);
        }
        enter(State.STOPPED);
    }

    /** Takes it out of rotation as soon as another begins to stop it, so that requests wait for its successor. */
    void onEvent(String action, JsonObject attributes, Instant at) {
        ContainerRun known = run;
        if (known == null || at.isBefore(known.startedAt)) {
            return;
        }
        // Podman sends "stop" before the exit, and no "kill".
boolean stops = action.equals("stop") || (action.equals("kill") && container.isStoppedBy(attributes.getString("signal", "9")));
if (action.equals("die") && attributes.getString("exitCode", "").matches("\\d{1,3}")) {
            known.exitCode = OptionalInt.of(Integer.parseInt(attributes.getString("exitCode")));
        } else if (stops && state != State.STOPPING) {
            known.signalled = true;
            context.vertx().cancelTimer(known.signalTimer);
            known.signalTimer = context.vertx().setTimer(SIGNAL_MILLIS, timer -> {
                known.signalled = false;
                owner.changed();
            });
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
