package io.wakeline.platform.process;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the moment at which an instance is ready.
 *
 * <p>Silence may be a first page that takes long to build, or a connection that the app will never read. So the oldest
 * call is never given up, and further ones join it at growing intervals. One thread runs {@link #await}; calls have
 * threads of their own and touch only {@code ended}.
 */
final class ReadinessPoller {
    private static final Logger LOG = LoggerFactory.getLogger(ReadinessPoller.class);
    private static final long FIRST_PATIENCE_MILLIS = 1000;
    private static final long MOST_PATIENCE_MILLIS = 8000;
    private static final long NOTICE_MILLIS = 10_000;
    private static final int MOST_OPEN_CALLS = 4;

    private final String name;
    private final int port;
    private final Supplier<ReadinessRule> rule;
    private final Executor threads;
    private final long began = System.nanoTime();
    private final BlockingQueue<ProbeCall> ended = new LinkedBlockingQueue<>();
    private final List<ProbeCall> open = new ArrayList<>();
    private long patience = FIRST_PATIENCE_MILLIS;
    private long firstRefusal = -1;
    private long due;
    private String lastSeen = "nothing listens there";

    ReadinessPoller(String name, int port, Supplier<ReadinessRule> rule, Executor threads) {
        this.name = name;
        this.port = port;
        this.rule = rule;
        this.threads = threads;
    }

    /** The address at which the instance is ready, or nothing once it is no longer wanted. */
    Optional<InetSocketAddress> await(BooleanSupplier wanted) throws InterruptedException {
        long notice = NOTICE_MILLIS;
        try {
            while (wanted.getAsBoolean()) {
                Optional<InetSocketAddress> ready = age() >= due ? dial() : listen();
                if (ready.isPresent()) {
                    return ready;
                }
                if (age() >= notice) {
                    LOG.info("[{}] not ready on port {} after {}s: {}", name, port, notice / 1000, lastSeen);
                    notice *= 3;
                }
            }
            return Optional.empty();
        } finally {
            open.forEach(ProbeCall::abandon);
        }
    }

    private Optional<InetSocketAddress> dial() {
        Socket socket = LoopbackPorts.connect(port).orElse(null);
        if (socket == null) {
            lastSeen = "nothing listens there";
            due = age() + clamp(age() / 500, 2, 10);
            return Optional.empty();
        }
        ReadinessRule now = rule.get();
        ProbeCall call = new ProbeCall(socket, now);
        if (now.acceptingIsEnough()) {
            call.abandon();
            return Optional.of(call.address());
        }
        if (!open.isEmpty()) {
            lastSeen = "it accepts and does not answer";
            patience = Math.min(patience * 2, MOST_PATIENCE_MILLIS);
        }
        if (open.size() == MOST_OPEN_CALLS) {
            open.remove(1).abandon();
        }
        open.add(call);
        due = age() + patience;
        threads.execute(() -> call.run(ended::add));
        return Optional.empty();
    }

    private Optional<InetSocketAddress> listen() throws InterruptedException {
        ProbeCall call = ended.poll(clamp(due - age(), 0, 100), MILLISECONDS);
        if (call == null) {
            return Optional.empty();
        }
        if (call.passed()) {
            return Optional.of(call.address());
        }
        if (open.remove(call)) {
            due = age() + pauseAfter(call.status());
            patience = FIRST_PATIENCE_MILLIS;
        }
        return Optional.empty();
    }

    private long pauseAfter(int status) {
        lastSeen = rule.get().describe(status);
        if (status == ProbeCall.NO_ANSWER) {
            return clamp(age() / 100, 5, 10);
        }
        firstRefusal = firstRefusal < 0 ? age() : firstRefusal;
        // The app may log each of these. A hundredth of the wait so far is 10 a second after 10 s, and 4 after 25 s.
        return clamp((age() - firstRefusal) / 100, 5, 250);
    }

    private long age() {
        return NANOSECONDS.toMillis(System.nanoTime() - began);
    }

    private static long clamp(long value, long least, long most) {
        return Math.max(least, Math.min(value, most));
    }
}
