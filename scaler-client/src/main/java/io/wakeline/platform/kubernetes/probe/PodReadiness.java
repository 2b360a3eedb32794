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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/**
 * Decides when a pod takes requests: sooner than the kubelet where its probes can be repeated from outside, and later
 * where it has none and its port is still closed. Belongs to the scheduler.
 */
public final class PodReadiness {
    /** What it needs to know and do for one pod. */
    public interface Subject {
        boolean requestsWait();

        /** Its phase has changed. */
        void changed();

        /** Makes the kubelet probe it now. */
        void hurryKubelet();
    }

    private static final long QUICK_MILLIS = 10;
    private static final long HEAD_START_MILLIS = 100;
    private static final long SLOW_START_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final int MOST_HURRIES = 8;

    private final Prober prober;
    private final Clock clock;
    private final Scheduler scheduler;
    private final Map<String, Watch> watches = new HashMap<>();
    private int probing;

    public PodReadiness(Prober prober, Clock clock, Scheduler scheduler) {
        this.prober = prober;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    /**
     * The pod's phase for now. It is watched from here on, until {@link #forget}.
     *
     * @param trusted whether it was Ready before Wakeline looked, and so needs no first connection
     */
    public Instance.Phase phase(PodView pod, int port, boolean early, boolean trusted, Subject subject) {
        if (pod.terminating() || pod.ip().isEmpty() || (!pod.ready() && !early)) {
            forget(pod.uid());
            return pod.terminating() ? Instance.Phase.TERMINATING : Instance.Phase.STARTING;
        }
        Watch watch = watches.get(pod.uid());
        // What a container showed says nothing of the one that replaces it, nor of the time after it lost readiness.
        if (watch == null
                || watch.pod.restarts() != pod.restarts()
                || watch.port != port
                || (watch.pod.ready() && !pod.ready())) {
            watch = new Watch(pod, port, subject);
            watch.passed = trusted && pod.ready();
            watches.put(pod.uid(), watch);
            scheduler.execute(watch::step);
        }
        watch.pod = pod;
        // A container that has just crashed is not counted as restarted until it runs again.
        watch.passed &= watch.decidable();
        if (pod.ready() && (pod.probed() || watch.passed)) {
            return Instance.Phase.READY;
        }
        return watch.passed ? Instance.Phase.EARLY : Instance.Phase.STARTING;
    }

    public void forget(String uid) {
        watches.remove(uid);
    }

    private final class Watch {
        final int port;
        final Subject subject;
        final long began = clock.nanos();
        PodView pod;
        boolean passed;
        int hurries;
        long hurriedAt;

        Watch(PodView pod, int port, Subject subject) {
            this.pod = pod;
            this.port = port;
            this.subject = subject;
        }

        boolean over() {
            return watches.get(pod.uid()) != this || (pod.ready() && (pod.probed() || passed));
        }

        boolean decidable() {
            long now = Instant.now().getEpochSecond();
            return pod.checks().stream()
                    .allMatch(check -> check.kind() != ProbeView.Kind.KUBELET && check.notBefore() <= now);
        }

        void step() {
            if (over()) {
                return;
            }
            boolean waiting = subject.requestsWait();
            if (!waiting && !passed && !pod.ready()) {
                later(50);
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
                all = all.thenCompose(soFar ->
                        soFar ? new PodProbe(prober, ip, check).passes() : CompletableFuture.completedFuture(false));
            }
            probing++;
            all.thenAcceptAsync(pass -> result(pass, decidable && decidable(), waiting), scheduler);
        }

        void result(boolean pass, boolean decidable, boolean waiting) {
            // Many pods that start at once share the effort, and a slow starter need not be asked 100 times a second.
            long quick = QUICK_MILLIS * (clock.nanos() - began > SLOW_START_NANOS ? 4 : 1) * (1 + probing / 8);
            long pause = pass && decidable ? 1000 : pass ? 100 : waiting ? quick : 250;
            scheduler.after(Duration.ofMillis(pause), () -> {
                probing--;
                step();
            });
            if (over()) {
                return;
            }
            if (passed != (pass && decidable)) {
                passed = !passed;
                subject.changed();
            }
            boolean due = hurries == 0
                    || clock.nanos() - hurriedAt > TimeUnit.MILLISECONDS.toNanos(passed ? 5000 : 250L << hurries);
            if (pass && !pod.ready() && due && hurries < MOST_HURRIES) {
                hurries++;
                hurriedAt = clock.nanos();
                hurry();
            }
        }

        void hurry() {
            if (!passed) {
                subject.hurryKubelet();
                return;
            }
            // The write sets the API server and the kubelet to work, which on a small node delays the first answer.
            scheduler.after(Duration.ofMillis(HEAD_START_MILLIS), () -> {
                if (!over()) {
                    subject.hurryKubelet();
                }
            });
        }

        void later(long millis) {
            scheduler.after(Duration.ofMillis(millis), this::step);
        }
    }
}
