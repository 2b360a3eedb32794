package io.wakeline.platform.process;

import io.wakeline.platform.process.ProcessTable.ProcessInfo;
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

    private static final String JVM_ID = ProcessHandle.current().pid() + "." + System.currentTimeMillis() + ".";
    private static final AtomicLong TREES = new AtomicLong();
    private static final long POLL_MILLIS = 5;
    private static final long RESCAN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final String mark;
    private final List<Process> roots = new ArrayList<>();
    private final Set<Long> sessions = new HashSet<>();
    private final Set<Long> terminated = new HashSet<>();
    private Map<Long, ProcessInfo> members = Map.of();
    private boolean terminating;
    private boolean killed;

    ProcessTree() {
        this(JVM_ID);
    }

    private ProcessTree(String prefix) {
        // The closing dot keeps a mark from being the start of any but its subtrees'.
        this.mark = prefix + TREES.incrementAndGet() + ".";
    }

    /** A tree that can be killed alone. Its processes are members of this one too, for the watchdog as well. */
    ProcessTree subtree() {
        return new ProcessTree(mark);
    }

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

    /** For a root that has ended while the instance lives on: in days to come its number may be another process's. */
    synchronized void forgetSession(Process root) {
        scan();
        sessions.remove(root.pid());
    }

    /** Parents come first: signalled after its child, a shell could see that die and start another. */
    synchronized List<ProcessInfo> members() {
        scan();
        return members.values().stream()
                .sorted(Comparator.comparingLong(this::depth))
                .toList();
    }

    /** Sends SIGTERM to every member that has not had it. */
    synchronized void terminate() {
        members().forEach(this::terminateOnce);
        terminating = true;
    }

    /** Sends SIGKILL to every member, and to any that turns up later. Returns whether there was one. */
    synchronized boolean kill() {
        killed = true;
        return scan() > 0;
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
        return members.values().stream().anyMatch(ProcessInfo::alive);
    }

    private synchronized int scan() {
        List<ProcessInfo> processes = ProcessTable.all();
        Map<Long, ProcessInfo> found = new HashMap<>();
        for (ProcessInfo info : processes) {
            if (belongs(info)) {
                found.put(info.pid(), info);
            }
        }
        for (int before = 0; before < found.size(); ) {
            before = found.size();
            for (ProcessInfo info : processes) {
                if (found.containsKey(info.parent())) {
                    found.put(info.pid(), info);
                }
            }
        }
        members = found;
        for (ProcessInfo info : found.values()) {
            if (killed) {
                info.kill();
            } else if (terminating && !found.containsKey(info.parent())) {
                // An orphan was forked as the signal went out. A new process with a parent is part of its clean-up.
                terminateOnce(info);
            }
        }
        return found.size();
    }

    private boolean belongs(ProcessInfo info) {
        ProcessInfo known = members.get(info.pid());
        return (known != null && known.started() == info.started())
                || sessions.contains(info.session())
                || roots.stream().anyMatch(root -> root.pid() == info.pid() && root.isAlive())
                || info.hasVariableStarting(MARK + "=" + mark);
    }

    // The table is not read at one instant, so a reused number could make a cycle.
    private int depth(ProcessInfo info) {
        int depth = 0;
        for (ProcessInfo up = info; up != null && depth <= members.size(); up = members.get(up.parent())) {
            depth++;
        }
        return depth;
    }

    /** Many apps take a second SIGTERM as an order to quit without cleaning up. */
    synchronized void terminateOnce(ProcessInfo info) {
        if (terminated.add(info.pid())) {
            info.terminate();
        }
    }
}
