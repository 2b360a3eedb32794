package io.wakeline.platform.kubernetes.probe;

import io.wakeline.app.Instance;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.platform.kubernetes.view.ProbeView;
import io.wakeline.probe.Prober;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Decides when a pod takes requests: sooner than the kubelet where its probes can be repeated from outside, and later
 * where it has none and its port is still closed. Belongs to the scheduler.
 */
public final class PodReadiness {
    /**
     * How the probing of one pod asks about its revision, and acts.
     *
     * @param changed its phase has changed
     * @param hurryKubelet makes the kubelet probe it now
     */
    public record Callbacks(BooleanSupplier requestsWait, Runnable changed, Runnable hurryKubelet) {}

    private static final long QUICK_MILLIS = 10;
    private static final long HEAD_START_MILLIS = 100;
    private static final long SLOW_START_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int MAX_HURRIES = 8;

    private final Prober prober;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<String, ProbeLoop> loops = new HashMap<>();
    private int probing;

    public PodReadiness(Prober prober, Clock clock, Scheduler scheduler) {
        this.prober = prober;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /**
     * The pod's phase for now. It is probed from here on, until {@link #forget}.
     *
     * @param trusted whether it was Ready before Wakeline looked, and so needs no first connection
     */
    public Instance.Phase phase(PodView pod, int port, boolean early, boolean trusted, Callbacks callbacks) {
        if (pod.terminating() || pod.ip().isEmpty() || (!pod.ready() && !early)) {
            forget(pod.uid());
            return pod.terminating() ? Instance.Phase.TERMINATING : Instance.Phase.STARTING;
        }
        ProbeLoop loop = loops.get(pod.uid());
        // What a container showed says nothing of the one that replaces it, nor of the time after it lost readiness.
        if (loop == null
                || loop.pod.restarts() != pod.restarts()
                || loop.port != port
                || (loop.pod.ready() && !pod.ready())) {
            loop = new ProbeLoop(pod, port, callbacks);
            loop.passed = trusted && pod.ready();
            loops.put(pod.uid(), loop);
            scheduler.execute(loop::step);
        }
        loop.pod = pod;
        // A container that has just crashed is not counted as restarted until it runs again.
        loop.passed &= loop.decidable();
        if (pod.ready() && (pod.probed() || loop.passed)) {
            return Instance.Phase.READY;
        }
        return loop.passed ? Instance.Phase.EARLY : Instance.Phase.STARTING;
    }

    public void forget(String uid) {
        loops.remove(uid);
    }

    private final class ProbeLoop {
        final int port;
        final Callbacks callbacks;
        final long began = clock.nanos();

        /** A port is never asked twice to accept: MySQL blocks a host after 100 connections that end unused. */
        final Set<Integer> accepted = ConcurrentHashMap.newKeySet();

        PodView pod;
        boolean passed;
        int hurries;
        long hurriedAt;

        ProbeLoop(PodView pod, int port, Callbacks callbacks) {
            this.pod = pod;
            this.port = port;
            this.callbacks = callbacks;
        }

        boolean finished() {
            return loops.get(pod.uid()) != this || (pod.ready() && (pod.probed() || passed));
        }

        boolean decidable() {
            long now = Instant.now().getEpochSecond();
            return pod.checks().stream()
                    .allMatch(check -> check.kind() != ProbeView.Kind.KUBELET && check.notBefore() <= now);
        }

        void step() {
            if (finished()) {
                return;
            }
            boolean waiting = callbacks.requestsWait.getAsBoolean();
            if (!waiting && !passed && !pod.ready()) {
                scheduler.after(Duration.ofMillis(50), this::step);
                return;
            }
            boolean decidable = decidable();
            List<ProbeView> checks = new ArrayList<>(decidable ? pod.checks() : List.of());
            if (checks.stream().noneMatch(check -> check.port() == port)) {
                checks.add(ProbeView.accepting(port));
            }
            InetAddress ip = pod.ip().orElseThrow();
            CompletionStage<Boolean> all = CompletableFuture.completedFuture(true);
            for (ProbeView check : checks) {
                all = all.thenCompose(soFar -> soFar ? passes(ip, check) : CompletableFuture.completedFuture(false));
            }
            probing++;
            all.thenAcceptAsync(pass -> result(pass, decidable && decidable(), waiting), scheduler);
        }

        CompletionStage<Boolean> passes(InetAddress ip, ProbeView check) {
            boolean bare = check.kind() == ProbeView.Kind.TCP;
            if (bare && accepted.contains(check.port())) {
                return CompletableFuture.completedFuture(true);
            }
            return new PodProbe(prober, ip, check).passes().thenApply(pass -> {
                if (bare && pass) {
                    accepted.add(check.port());
                }
                return pass;
            });
        }

        void result(boolean pass, boolean decidable, boolean waiting) {
            // Many pods that start at once share the effort, and a slow starter need not be asked 100 times a second.
            long quick = QUICK_MILLIS * (clock.nanos() - began > SLOW_START_NANOS ? 4 : 1) * (1 + probing / 8);
            long pause = pass && decidable ? 1000 : pass ? 100 : waiting ? quick : 250;
            scheduler.after(Duration.ofMillis(pause), () -> {
                probing--;
                step();
            });
            if (finished()) {
                return;
            }
            if (passed != (pass && decidable)) {
                passed = !passed;
                callbacks.changed.run();
            }
            boolean due = hurries == 0
                    || clock.nanos() - hurriedAt > TimeUnit.MILLISECONDS.toNanos(passed ? 5000 : 250L << hurries);
            if (pass && !pod.ready() && due && hurries < MAX_HURRIES) {
                hurries++;
                hurriedAt = clock.nanos();
                hurry();
            }
        }

        void hurry() {
            if (!passed) {
                callbacks.hurryKubelet.run();
                return;
            }
            // The write sets the API server and the kubelet to work, which on a small node delays the first answer.
            scheduler.after(Duration.ofMillis(HEAD_START_MILLIS), () -> {
                if (!finished()) {
                    callbacks.hurryKubelet.run();
                }
            });
        }
    }
}
