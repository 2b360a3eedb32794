package io.wakeline.platform.process;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Instance;
import io.wakeline.app.Instance.Phase;
import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.probe.BusyPathCheck;
import io.wakeline.probe.Prober;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** An instance as its group sees it. Only the platform's thread touches it. */
final class ProcessInstance {
    private final InstanceRunner runner;
    /** Its first id, under which its output is kept. */
    private final String name;

    private Instance instance;
    private Pause pause = Pause.NONE;
    private boolean pausing;
    private long readySince;

    ProcessInstance(String id, int port, Function<ProcessInstance, InstanceRunner> runner) {
        this.instance = new Instance(id, LoopbackPorts.address(port), Phase.STARTING);
        this.name = id;
        this.runner = runner.apply(this);
    }

    InstanceRunner runner() {
        return runner;
    }

    Instance instance() {
        return instance;
    }

    String name() {
        return name;
    }

    int port() {
        return instance.address().getPort();
    }

    /** Whether it counts toward the replicas. */
    boolean current() {
        return !instance.terminating();
    }

    /** Whether it is to be stopped. */
    boolean terminating() {
        return instance.terminating() && pause == Pause.NONE;
    }

    /** From the moment that its pause begins. */
    Pause pause() {
        return pause;
    }

    boolean isPaused() {
        return pause != Pause.NONE && !pausing;
    }

    void beginPause(Settings settings) {
        instance = instance.in(Phase.TERMINATING);
        pause = Pause.of(settings);
        pausing = true;
        runner.pause(settings);
    }

    void paused() {
        pausing = false;
    }

    void resume(String id) {
        pause = Pause.NONE;
        instance = new Instance(id, instance.address(), Phase.STARTING);
        if (runner.resume()) {
            ready(instance.address());
        }
    }

    Duration readyFor() {
        return instance.ready() ? Duration.ofNanos(System.nanoTime() - readySince) : Duration.ZERO;
    }

    void ready(InetSocketAddress address) {
        instance = new Instance(instance.id(), address, Phase.READY);
        readySince = System.nanoTime();
    }

    CompletionStage<BusyAnswer> checkBusy(Revision revision, Prober prober) {
        boolean takesJobs = revision.settings().get(Keys.QUEUE).isPresent();
        if (!instance.ready() && (instance.terminating() || !takesJobs)) {
            // It has never had a request, or is already being stopped.
            return CompletableFuture.completedFuture(BusyAnswer.IDLE);
        }
        CompletableFuture<BusyAnswer> byPath = BusyPathCheck.ask(prober, instance.address(), revision);
        return revision.settings()
                .get(Keys.BUSY_COMMAND)
                .map(command -> runner.check(command, BusyAnswer.TIME_LIMIT)
                        .thenApply(result -> BusyAnswer.ofCommand(result.exitCode(), result.describe()))
                        .exceptionally(cancelled -> BusyAnswer.unknown("the instance is being stopped"))
                        .thenCombine(byPath, BusyAnswer::and))
                .orElse(byPath);
    }

    void terminate() {
        pause = Pause.NONE;
        instance = instance.in(Phase.TERMINATING);
    }
}
