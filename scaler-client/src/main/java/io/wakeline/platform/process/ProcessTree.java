package io.wakeline.platform.process;

import io.wakeline.platform.process.ProcessTable.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Every process of one instance: those it was started with, their sessions, whatever carries its mark in the
 * environment, and the descendants of all these. A process once seen stays a member when it loses its parent.
 *
 * <p>Any thread may call. The lock is never held while waiting, and nothing starts after {@link #kill}.
 */
final class ProcessTree {
    static final String MARK = "_WAKELINE_INSTANCE";

    private static final String OWNER = ProcessHandle.current().pid() + "." + System.currentTimeMillis() + ".";
    private static final AtomicLong TREES = new AtomicLong();
    private static final long POLL_MILLIS = 5;
    private static final long RESCAN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    // The closing dot keeps one mark from being the start of another.
    private final String mark = OWNER + TREES.incrementAndGet() + ".";
    private final List<Process> roots = new ArrayList<>();
    private final Set<Long> sessions = new HashSet<>();
    private final Set<Long> terminated = new HashSet<>();
    private Map<Long, Row> members = Map.of();
    private boolean terminating;
    private boolean killed;

    String mark() {
        return mark;
    }

    synchronized Process start(ProcessBuilder builder) throws IOException {
        if (killed) {
            throw new IOException("the instance has been killed");
        }
        builder.environment().put(MARK, mark);
        Process process = builder.start();
        roots.add(process);
        sessions.add(process.pid());
        return process;
    }

    /** For a root that has ended while the instance lives on: in days to come its number may be a stranger's. */
    synchronized void forgetSession(Process root) {
        scan();
        sessions.remove(root.pid());
    }

    /** Sends SIGTERM to every member. Parents come first, or a shell could see its child die and start another. */
    synchronized void terminate() {
        scan();
        terminating = true;
        members.values().stream().sorted(Comparator.comparingLong(this::depth)).forEach(this::terminateOnce);
    }

    /** Sends SIGKILL to every member, and to any that turns up later. */
    synchronized void kill() {
        killed = true;
        scan();
    }

    synchronized boolean killed() {
        return killed;
    }

    /** Waits until no member is left, and returns false if the {@link System#nanoTime} deadline comes first. */
    boolean awaitGone(long deadline) throws InterruptedException {
        long scanned = System.nanoTime();
        while (true) {
            // A scan reads every process of the machine, so in between only the known members are looked at.
            if (!anyKnownAlive() || System.nanoTime() - scanned > RESCAN_NANOS) {
                if (isEmpty()) {
                    return true;
                }
                scanned = System.nanoTime();
            }
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private boolean isEmpty() {
        if (scan() > 0) {
            return false;
        }
        // One scan can miss a child whose parent forks and exits while it runs.
        return scan() == 0;
    }

    private synchronized boolean anyKnownAlive() {
        return members.values().stream().anyMatch(Row::alive);
    }

    private synchronized int scan() {
        List<Row> rows = ProcessTable.rows();
        Map<Long, Row> found = new HashMap<>();
        for (Row row : rows) {
            if (belongs(row)) {
                found.put(row.pid(), row);
            }
        }
        for (int before = 0; before < found.size(); ) {
            before = found.size();
            for (Row row : rows) {
                if (found.containsKey(row.parent())) {
                    found.put(row.pid(), row);
                }
            }
        }
        members = found;
        for (Row row : found.values()) {
            if (killed) {
                row.kill();
            } else if (terminating && !found.containsKey(row.parent())) {
                // An orphan was forked as the signal went out. A newcomer with a parent is part of its clean-up.
                terminateOnce(row);
            }
        }
        return found.size();
    }

    private boolean belongs(Row row) {
        Row known = members.get(row.pid());
        return (known != null && known.started() == row.started())
                || sessions.contains(row.session())
                || roots.stream().anyMatch(root -> root.pid() == row.pid() && root.isAlive())
                || row.carries(MARK + "=" + mark);
    }

    // The table is not read at one instant, so a reused number could make a circle.
    private int depth(Row row) {
        int depth = 0;
        for (Row up = row; up != null && depth <= members.size(); up = members.get(up.parent())) {
            depth++;
        }
        return depth;
    }

    // Many apps take a second SIGTERM as an order to quit without cleaning up.
    private void terminateOnce(Row row) {
        if (terminated.add(row.pid())) {
            row.terminate();
        }
    }
}
