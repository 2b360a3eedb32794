package io.wakeline.deploy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Clients that each POST again as soon as they have an answer. They stop by themselves after five minutes. */
final class LoadGenerator implements AutoCloseable {
    private static final long LONGEST_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** At most 100 requests a second for each client, so that refusals cannot make a busy loop. */
    private static final long PACE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Map<String, Long> servedByPod = new ConcurrentHashMap<>();
    private final Map<String, Long> failures = new ConcurrentHashMap<>();
    private final List<Thread> clients = new ArrayList<>();
    private final long began = System.nanoTime();
    private volatile boolean stopped;

    private LoadGenerator() {}

    /** Starts this many clients, spread over the targets. With a path of {@code /slow/200}, that is the concurrency. */
    static LoadGenerator start(int clients, List<HttpEndpoint> targets, String host, String path) {
        LoadGenerator load = new LoadGenerator();
        for (int i = 0; i < clients; i++) {
            HttpEndpoint target = targets.get(i % targets.size());
            Thread client = new Thread(() -> load.keepSending(target, host, path), "load-" + i);
            client.setDaemon(true);
            client.start();
            load.clients.add(client);
        }
        return load;
    }

    private void keepSending(HttpEndpoint target, String host, String path) {
        while (!stopped && System.nanoTime() - began < LONGEST_NANOS) {
            long next = System.nanoTime() + PACE_NANOS;
            try {
                TimedResponse answer = target.send("POST", host, path).join();
                if (answer.status() == 200) {
                    servedByPod.merge(answer.field("pod"), 1L, Long::sum);
                } else {
                    failures.merge(answer.status() + " " + answer.outcome(), 1L, Long::sum);
                }
            } catch (RuntimeException | AssertionError e) {
                failures.merge(String.valueOf(e.getMessage()), 1L, Long::sum);
            }
            LockSupport.parkNanos(next - System.nanoTime());
        }
    }

    long served() {
        return servedByPod.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The pods that have answered. */
    Set<String> pods() {
        return Set.copyOf(servedByPod.keySet());
    }

    /** How many requests got anything but the test app's 200, by cause. Complete once the load is closed. */
    Map<String, Long> failures() {
        return Map.copyOf(failures);
    }

    /** Sends no more, and waits for the requests in flight. */
    @Override
    public void close() {
        stopped = true;
        Cluster.await("the last requests")
                .atMost(Duration.ofMinutes(3))
                .until(() -> clients.stream().noneMatch(Thread::isAlive));
    }
}
