package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.wakeline.platform.instance.InstanceFailure;
import io.wakeline.platform.instance.ReadinessRule;
import io.wakeline.probe.Probe;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.Prober;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the moment at which an instance is ready.
 *
 * <p>Silence may be a first page that takes long to build, or a connection that the app will never read. So the oldest
 * probe is never given up, and further ones join it at growing intervals. One thread runs {@link #await}; the prober's
 * thread touches only {@code ended}.
 *
 * <p>The ready-command runs only after the probe has passed. Before the port is open it might pass wrongly, as against
 * the temporary server of a database's first start, and a connect costs far less than a process.
 */
final class ReadinessPoller {
    private record Attempt(InetSocketAddress address, ReadinessRule rule, CompletableFuture<ProbeResult> result) {
        void cancel() {
            result.cancel(false);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(ReadinessPoller.class);
    private static final String COMMAND = "ready-command ";
    private static final long FIRST_SILENCE_MILLIS = 1000;
    private static final long MAX_SILENCE_MILLIS = 8000;
    private static final long WORKER_START_MILLIS = 1000;
    private static final long NOTICE_MILLIS = 10_000;
    private static final int MAX_OPEN_PROBES = 4;
    private static final Duration NO_TIMEOUT = Duration.ofDays(365);

    private final String name;
    private final int port;
    private final Supplier<ReadinessRule> rule;
    private final Prober prober;
    private final ReadyCommandRuns commandRuns;
    private final Consumer<InstanceFailure> failures;
    private final long began = System.nanoTime();
    private final BlockingQueue<Attempt> ended = new LinkedBlockingQueue<>();
    private final List<Attempt> open = new ArrayList<>();
    private long silenceMillis = FIRST_SILENCE_MILLIS;
    private long firstAnswer = -1;
    private boolean hopeless;
    private long due;
    private long notice = NOTICE_MILLIS;
    private String lastSeen = "nothing listens there";

    ReadinessPoller(
            String name,
            int port,
            Supplier<ReadinessRule> rule,
            Prober prober,
            ReadyCommandRuns commandRuns,
            Consumer<InstanceFailure> failures) {
        this.name = name;
        this.port = port;
        this.rule = rule;
        this.prober = prober;
        this.commandRuns = commandRuns;
        this.failures = failures;
    }

    /** The address at which the instance is ready, or nothing once it has failed or is no longer wanted. */
    Optional<InetSocketAddress> await(BooleanSupplier wanted) throws InterruptedException {
        try {
            while (!hopeless && wanted.getAsBoolean()) {
                ReadinessRule now = rule.get();
                if (now.portless()) {
                    if (workerIsReady(now, wanted)) {
                        return Optional.of(LoopbackPorts.address(port));
                    }
                    continue;
                }
                if (age() >= due) {
                    poll();
                }
                Attempt attempt = ended.poll(clamp(due - age(), 0, 100), MILLISECONDS);
                if (attempt != null && attempt.rule().passes(attempt.result().join())) {
                    dropProbes();
                    if (commandPasses(attempt.rule(), wanted)) {
                        return Optional.of(attempt.address());
                    }
                } else if (attempt != null && open.remove(attempt)) {
                    failed(attempt);
                }
                noteSlowStart();
            }
            return Optional.empty();
        } finally {
            dropProbes();
        }
    }

    /** One that exits at once must not count as ready, or a broken edit would replace a worker that runs. */
    private boolean workerIsReady(ReadinessRule now, BooleanSupplier wanted) throws InterruptedException {
        if (now.command().isEmpty() && age() < WORKER_START_MILLIS) {
            Thread.sleep(50);
            return false;
        }
        return commandPasses(now, wanted);
    }

    private void dropProbes() {
        open.forEach(Attempt::cancel);
        open.clear();
        ended.clear();
        due = age();
        silenceMillis = FIRST_SILENCE_MILLIS;
    }

    /** Follows a probe that passed. After false the next probe is due, by the rule as it then is. */
    private boolean commandPasses(ReadinessRule probed, BooleanSupplier wanted) throws InterruptedException {
        BooleanSupplier goOn = () -> {
            noteSlowStart();
            return wanted.getAsBoolean() && rule.get().equals(probed);
        };
        if (probed.command().isEmpty()) {
            return rule.get().equals(probed);
        }
        lastSeen = lastSeen.startsWith(COMMAND) ? lastSeen : COMMAND + "is still running";
        while (goOn.getAsBoolean()) {
            CheckCommand.Result result =
                    commandRuns.run(probed.command().get(), goOn).orElse(null);
            if (result == null) {
                return false;
            }
            if (result.exitedWith(0)) {
                return true;
            }
            if (result.unrunnable()) {
                hopeless = true;
                failures.accept(InstanceFailure.readyCommand(result.describe()));
                return false;
            }
            lastSeen = COMMAND + result.describe();
            due = age() + commandRuns.pauseMillis();
            // A ready-path must pass in the same round. A bare connection is not repeated, since apps may mind it.
            if (probed.path().isPresent()) {
                return false;
            }
            Thread.sleep(Math.max(due - age(), 0));
        }
        return false;
    }

    private void noteSlowStart() {
        if (age() >= notice) {
            LOG.info("[{}] not ready{} after {}s: {}", name, rule.get().where(port), notice / 1000, lastSeen);
            notice *= 3;
        }
    }

    private void poll() {
        if (!open.isEmpty()) {
            lastSeen = "it accepts and does not answer";
            silenceMillis = Math.min(silenceMillis * 2, MAX_SILENCE_MILLIS);
        }
        if (open.size() == MAX_OPEN_PROBES) {
            open.remove(1).cancel();
        }
        send(LoopbackPorts.address(port));
    }

    private void send(InetSocketAddress address) {
        ReadinessRule now = rule.get();
        Probe probe = now.probe(port);
        Duration timeout = probe.kind() == Probe.Kind.TCP ? Prober.CONNECT_TIMEOUT : NO_TIMEOUT;
        Attempt attempt = new Attempt(address, now, prober.probe(address, probe, timeout));
        open.add(attempt);
        due = age() + silenceMillis;
        attempt.result().thenRun(() -> ended.add(attempt));
    }

    private void failed(Attempt attempt) {
        ProbeResult result = attempt.result().join();
        if (!result.connected() && attempt.address().getAddress() instanceof Inet4Address) {
            send(LoopbackPorts.ipv6Address(port));
            return;
        }
        lastSeen = attempt.rule().describe(result);
        due = age() + pauseAfter(result);
        silenceMillis = FIRST_SILENCE_MILLIS;
    }

    private long pauseAfter(ProbeResult result) {
        if (!result.connected()) {
            return clamp(age() / 500, 1, 10);
        }
        if (result.outcome() == ProbeResult.Outcome.NO_ANSWER) {
            return clamp(age() / 100, 5, 10);
        }
        firstAnswer = firstAnswer < 0 ? age() : firstAnswer;
        // The app may log each of these. A hundredth of the wait so far is 10 a second after 10 s, and 4 after 25 s.
        return clamp((age() - firstAnswer) / 100, 5, 250);
    }

    private long age() {
        return NANOSECONDS.toMillis(System.nanoTime() - began);
    }

    private static long clamp(long value, long min, long max) {
        return Math.max(min, Math.min(value, max));
    }
}
