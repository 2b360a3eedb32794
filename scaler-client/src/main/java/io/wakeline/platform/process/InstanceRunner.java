package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.wakeline.app.Revision;
import io.wakeline.platform.instance.InstanceFailure;
import io.wakeline.platform.instance.OutputLines;
import io.wakeline.platform.instance.ReadinessRule;
import io.wakeline.probe.Probe;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.Prober;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.Durations;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does everything that blocks in the life of one instance: start, probe, log, stop.
 *
 * <p>It reports and never decides: even after a failure it cleans up only when told to {@link #stop}, so that the
 * instance is out of rotation before any signal is sent. Events come from several threads, and {@code gone} comes
 * exactly once. Only the platform's thread calls {@link #reload}; any thread may stop or kill.
 */
final class InstanceRunner {
    /** What happens to the instance. */
    interface Events {
        void started();

        void ready(InetSocketAddress address);

        void paused();

        void failed(InstanceFailure failure);

        void gone();
    }

    private interface Task {
        void run() throws InterruptedException, IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(InstanceRunner.class);
    private static final Logger APP = LoggerFactory.getLogger("app");

    private final String name;
    private final LaunchSettings launch;
    private final int port;
    private final Executor threads;
    private final Prober prober;
    private final Consumer<String> output;
    private final Events events;

    private final ProcessTree tree = new ProcessTree();
    private final OrphanWatchdog watchdog;
    private final InstancePauser pauser;
    private final boolean once;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Set<CompletableFuture<?>> checks = ConcurrentHashMap.newKeySet();
    private volatile long startNanos = System.nanoTime();
    private volatile ReadinessRule rule;
    private volatile StopSettings stopSettings;
    private volatile boolean ready;
    private volatile boolean leftRunning;

    InstanceRunner(Revision revision, int port, ProcessContext context, Consumer<String> output, Events events) {
        this.output = output;
        this.name = OutputLines.label(revision.id());
        this.launch = LaunchSettings.of(revision.settings());
        this.port = port;
        this.threads = context.threads();
        this.prober = context.prober();
        this.pauser = new InstancePauser(new ProcessFreezer(tree, context.signals()), this::check);
        this.once = revision.settings().get(Keys.ONCE);
        this.events = events;
        this.watchdog = new OrphanWatchdog(launch, port, tree.mark());
        this.rule = ReadinessRule.of(revision.settings());
        this.stopSettings = StopSettings.of(revision.settings());
    }

    void start() {
        fork(this::run);
    }

    void reload(Settings settings) {
        rule = ReadinessRule.of(settings);
        stopSettings = stopSettings.reloaded(settings);
    }

    /** Only a refusal is a failure. Connecting also fails when the app is too busy to accept, or we have no socket. */
    void checkListening(InetSocketAddress address) {
        fork(() -> {
            if (ListeningSockets.include(address)) {
                return;
            }
            ProbeResult result =
                    prober.probe(address, Probe.CONNECT, Prober.CONNECT_TIMEOUT).join();
            if (result.outcome() == ProbeResult.Outcome.REFUSED) {
                events.failed(InstanceFailure.stoppedListening(port));
            }
        });
    }

    /** Runs a check in this instance's folder and environment. See {@link CheckCommand#start}. Stopping cancels it. */
    CompletableFuture<CheckCommand.Result> check(Command command, Duration limit) {
        CompletableFuture<CheckCommand.Result> result = startCheck(command, limit);
        checks.removeIf(CompletableFuture::isDone);
        checks.add(result);
        if (!wanted()) {
            result.cancel(false);
        }
        return result;
    }

    private CompletableFuture<CheckCommand.Result> startCheck(Command command, Duration limit) {
        return new CheckCommand(launch, port, tree.subtree(), threads).start(command, limit);
    }

    void pause(Settings settings) {
        fork(() -> {
            try {
                pauser.pause(settings, this::renewWatchdog);
                events.paused();
            } catch (IOException e) {
                events.failed(InstanceFailure.crash("could not be paused: " + e.getMessage()));
            }
        });
    }

    /** Returns whether it is ready at once. A frozen process takes connections, so no request need wait for its signal. */
    boolean resume() {
        boolean byCommand = pauser.pausedByCommand();
        ready = !byCommand;
        startNanos = System.nanoTime();
        fork(() -> {
            try {
                pauser.resume();
                if (byCommand) {
                    renewWatchdog();
                    awaitReady();
                }
            } catch (IOException e) {
                events.failed(InstanceFailure.crash("could not be resumed: " + e.getMessage()));
            }
        });
        return !byCommand;
    }

    void stop() {
        stopped.countDown();
        checks.forEach(check -> check.cancel(false));
    }

    void kill() {
        stop();
        tree.kill();
    }

    private boolean wanted() {
        return stopped.getCount() > 0;
    }

    private void run() throws InterruptedException {
        try {
            runAndStop();
            watchdog.disarm();
        } catch (InterruptedException | RuntimeException | Error e) {
            // The processes may still run, and after running out of memory nothing in here could stop them.
            watchdog.trigger();
            events.failed(InstanceFailure.crash("Wakeline lost track of it: " + e));
            throw e;
        } finally {
            events.gone();
        }
    }

    private void runAndStop() throws InterruptedException {
        try {
            CountDownLatch logged = new CountDownLatch(1);
            Process process = spawn(logged);
            LOG.info("[{}] started: pid {}, port {}", name, process.pid(), port);
            events.started();
            fork(() -> exited(process, process.waitFor()));
            supervise();
            shutDown(process);
            // Its last output is logged before the next instance starts, and before the JVM ends.
            if (!logged.await(500, MILLISECONDS)) {
                LOG.debug("[{}] something still holds the output of pid {}", name, process.pid());
            }
            LOG.info("[{}] stopped: pid {}", name, process.pid());
        } catch (IOException | RuntimeException e) {
            events.failed(InstanceFailure.cannotStart(e));
            stopped.await();
            tree.kill();
        }
    }

    private Process spawn(CountDownLatch logged) throws IOException {
        List<String> words = launch.checkedWords(port, stopSettings);
        boolean mayExit = stopSettings.command().isPresent();
        if (launch.fixedPort().isPresent()
                && !mayExit
                && (LoopbackPorts.listed(port) || LoopbackPorts.accepts(prober, port))) {
            throw new IOException("port " + port + " is in use by another program");
        }
        // First, so that there is no moment at which the app runs unguarded.
        watchdog.arm(stopSettings, Optional.empty());
        // Standard input stays open and silent: some development servers quit when it ends.
        Process process = tree.start(launch.prepare(mayExit ? Executables.afterInputLine(words) : words, port));
        watchdog.follow(process);
        if (!once) {
            fork(this::awaitReady);
        }
        fork(() -> {
            try {
                log(process, mayExit);
            } finally {
                logged.countDown();
            }
        });
        return process;
    }

    // When a process exits the JDK closes its pipe, and children that still print would die of SIGPIPE. It needs the
    // stream's monitor for that, so holding it keeps the pipe open. A command that may exit at once first reads a line.
    private void log(Process process, boolean waitsForLine) throws IOException {
        InputStream pipe = process.getInputStream();
        synchronized (pipe) {
            if (waitsForLine) {
                process.getOutputStream().write('\n');
                process.getOutputStream().flush();
            }
            OutputLines.read(pipe, output.andThen(line -> APP.info("[{}] {}", name, line)));
        }
    }

    private void awaitReady() throws InterruptedException {
        new ReadinessPoller(name, port, () -> rule, prober, new ReadyCommandRuns(this::check), events::failed)
                .await(this::wanted)
                .ifPresent(this::becameReady);
    }

    private void becameReady(InetSocketAddress address) {
        long millis = NANOSECONDS.toMillis(System.nanoTime() - startNanos);
        ready = true;
        events.ready(address);
        LOG.info("[{}] ready{} after {}", name, rule.where(port), Durations.show(Duration.ofMillis(millis)));
    }

    private void exited(Process process, int code) {
        LOG.info("[{}] pid {} exited with code {}", name, process.pid(), code);
        if (code != 0 || (!once && stopSettings.command().isEmpty())) {
            events.failed(InstanceFailure.exit(code, ready));
        } else if (wanted()) {
            tree.forgetSession(process);
            watchdog.forgetSession();
            leftRunning = !once;
            if (once) {
                events.ready(LoopbackPorts.address(port));
            }
        }
    }

    private void supervise() throws InterruptedException {
        PortWatch watch = new PortWatch(() -> LoopbackPorts.listed(port), () -> LoopbackPorts.accepts(prober, port));
        while (!stopped.await(1, SECONDS)) {
            // With the command gone, only the port can tell that the app has died.
            if (leftRunning
                    && ready
                    && !pauser.pausedByCommand()
                    && !rule.portless()
                    && watch.justClosed(rule.speaksHttp())) {
                events.failed(InstanceFailure.stoppedListening(port));
            }
            renewWatchdog();
        }
    }

    private void renewWatchdog() {
        try {
            watchdog.arm(stopSettings, pauser.resumeBeforeStop());
        } catch (IOException e) {
            LOG.debug("[{}] cannot renew the watchdog", name, e);
        }
    }

    private void shutDown(Process process) throws InterruptedException {
        if (process.isAlive() || leftRunning) {
            LOG.info("[{}] stopping: pid {}", name, process.pid());
        }
        try {
            if (!tree.killed()) {
                pauser.prepareToStop(this::startCheck);
            }
        } catch (IOException e) {
            LOG.warn("[{}] could not be resumed for its stop: {}", name, e.getMessage());
        }
        StopSettings settings = stopSettings;
        new StopSequence(name, tree, process, settings, () -> startStopCommand(settings)).run(ready);
    }

    private Process startStopCommand(StopSettings settings) throws IOException {
        Process process = tree.start(launch.prepare(settings.words(port), port).redirectInput(new File("/dev/null")));
        fork(() -> log(process, false));
        return process;
    }

    private void fork(Task task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (IOException e) {
                LOG.debug("[{}] lost the pipe to a process", name, e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }
}
