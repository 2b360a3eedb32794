package io.wakeline.platform.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Freezes a process tree with SIGSTOP, and lets it go on. Thread-safe; its methods block. */
final class ProcessFreezer {
    /** A process that cannot be signalled may go on making others. */
    private static final int MOST_SCANS = 20;

    private final ProcessTree tree;
    private final SignalSender signals;
    private final Set<Long> frozen = new LinkedHashSet<>();
    private boolean closed;

    ProcessFreezer(ProcessTree tree, SignalSender signals) {
        this.tree = tree;
        this.signals = signals;
    }

    /** Goes on until a scan finds nothing new, since a process can fork just before its signal. */
    synchronized void freeze() throws IOException {
        for (int scan = 0; scan < MOST_SCANS && !closed; scan++) {
            List<Long> running = members().stream().filter(frozen::add).toList();
            if (running.isEmpty()) {
                break;
            }
            signals.send("STOP", running);
        }
        if (frozen.isEmpty() && !closed) {
            throw new IOException("it has no process that Wakeline can signal");
        }
    }

    /** Children go first, so that no parent finds one stopped. It reads no process table, which takes milliseconds. */
    synchronized void thaw() throws IOException {
        if (!frozen.isEmpty()) {
            List<Long> pids = new ArrayList<>(frozen);
            Collections.reverse(pids);
            signals.send("CONT", pids);
            frozen.clear();
        }
    }

    /** Thaws it for good. {@code all} includes processes that something else may have frozen, such as a pause-command. */
    synchronized void close(boolean all) throws IOException {
        closed = true;
        if (all) {
            frozen.addAll(members());
        }
        thaw();
    }

    private List<Long> members() {
        return tree.members().stream().map(ProcessTable.ProcessInfo::pid).toList();
    }
}
