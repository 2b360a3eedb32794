package io.wakeline.platform.process;

import static io.wakeline.platform.process.SignalHandling.CAUGHT;
import static io.wakeline.platform.process.SignalHandling.IGNORED;
import static io.wakeline.settings.value.StopSignal.TERM;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.wakeline.platform.process.ProcessTable.ProcessInfo;
import io.wakeline.settings.value.StopSignal;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the stop signal to the command's own processes, and leaves their children to them. One thread uses it, once.
 *
 * <p>The process that Wakeline started is often only a wrapper: dash runs even {@code sh -c postgres} as a child, and
 * passes no signal on. So the signal goes down through wrappers, to the first other program on each branch.
 */
final class StopSignalDelivery {
    static final List<String> SHELLS = List.of("sh", "dash", "bash", "ash", "ksh", "mksh", "zsh");
    /**
     * These end when their child does, and do not pass a signal on as it is: npm signals only the shell of its script,
     * "go run" swallows INT, and su and runuser send SIGTERM and, two seconds later, SIGKILL.
     */
    static final List<String> LAUNCHERS = List.of("npm", "go", "su", "runuser", "flock", "time");

    private static final Logger LOG = LoggerFactory.getLogger(StopSignalDelivery.class);
    private static final long POLL_MILLIS = 5;

    private final ProcessTree tree;
    private final StopSignal signal;
    // Taken before any signal, so that what a process starts in order to clean up is not in it.
    private final List<ProcessInfo> members;
    private final Set<Long> visited = new HashSet<>();
    private final List<ProcessInfo> recipients = new ArrayList<>();
    private final Map<ProcessInfo, List<ProcessInfo>> backgroundJobs = new LinkedHashMap<>();

    StopSignalDelivery(ProcessTree tree, StopSignal signal) {
        this.tree = tree;
        this.signal = signal;
        this.members = tree.members();
    }

    void send(Process root) throws InterruptedException {
        for (ProcessInfo member : members) {
            if (member.pid() == root.pid() && root.isAlive()) {
                deliver(member);
            }
        }
    }

    /** Waits until all that got the signal have exited. False if the {@link System#nanoTime} deadline comes first. */
    boolean awaitExit(long deadline) throws InterruptedException {
        while (!tree.killed()) {
            // In this order, or a shell that ends between the two steps would leave its jobs without the signal.
            recipients.removeIf(process -> !process.alive());
            for (ProcessInfo shell : List.copyOf(backgroundJobs.keySet())) {
                if (!recipients.contains(shell)) {
                    deliverAll(backgroundJobs.getOrDefault(shell, List.of()));
                    backgroundJobs.remove(shell);
                }
            }
            if (recipients.isEmpty()) {
                break;
            }
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    /** For a wrapper that has kept the signal to itself. Returns whether there was any other process. */
    boolean terminateOthers() {
        List<ProcessInfo> others = members.stream()
                .filter(member -> !recipients.contains(member) && member.alive())
                .toList();
        others.forEach(tree::terminateOnce);
        return !others.isEmpty();
    }

    private void deliver(ProcessInfo process) throws InterruptedException {
        if (!visited.add(process.pid()) || !process.alive()) {
            return;
        }
        List<ProcessInfo> children = members.stream()
                .filter(member -> member.parent() == process.pid())
                .toList();
        String program = process.program();
        SignalHandling handling = SignalHandling.of(process, signal);
        if (LAUNCHERS.contains(program) && !children.isEmpty()) {
            deliverAll(children);
        } else if (SHELLS.contains(program) && handling == CAUGHT) {
            deliverToTrap(process, children);
        } else if (SHELLS.contains(program)) {
            // It must not go on to its next command. TERM ends it as well as QUIT would, and dumps no core.
            terminate(process);
            deliverAll(children);
        } else if (handling != IGNORED) {
            signal(process);
        } else if (!terminate(process)) {
            deliverAll(children);
        }
    }

    /** A shell runs no trap until its foreground command has ended. Its background jobs are for the trap to stop. */
    private void deliverToTrap(ProcessInfo shell, List<ProcessInfo> children) throws InterruptedException {
        // A shell gives a background job /dev/null as its input (POSIX, 2.9.3), and the instance's own is a pipe.
        List<ProcessInfo> jobs = shell.hasNullInput()
                ? List.of()
                : children.stream().filter(ProcessInfo::hasNullInput).toList();
        backgroundJobs.put(shell, jobs);
        signal(shell);
        deliverAll(children.stream().filter(child -> !jobs.contains(child)).toList());
    }

    private void deliverAll(List<ProcessInfo> processes) throws InterruptedException {
        for (ProcessInfo process : processes) {
            deliver(process);
        }
    }

    /** Returns false, and does nothing, if the process ignores SIGTERM. */
    private boolean terminate(ProcessInfo process) {
        if (SignalHandling.of(process, TERM) == IGNORED) {
            return false;
        }
        recipients.add(process);
        tree.terminateOnce(process);
        return true;
    }

    private void signal(ProcessInfo process) throws InterruptedException {
        recipients.add(process);
        if (signal == TERM || !sendByShell(process)) {
            tree.terminateOnce(process);
        }
    }

    /** The JDK can send only SIGTERM and SIGKILL. */
    private boolean sendByShell(ProcessInfo process) throws InterruptedException {
        List<String> words =
                List.of(Executables.SHELL, "-c", "kill -s \"$@\"", "sh", signal.name(), Long.toString(process.pid()));
        try {
            // Detached, since this may be the very moment of a Ctrl-C.
            Process kill = new ProcessBuilder(Executables.detached(words))
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.DISCARD)
                    .start();
            return kill.waitFor(5, SECONDS) && kill.exitValue() == 0;
        } catch (IOException e) {
            LOG.warn("Cannot send SIG{} to pid {}, so it gets SIGTERM: {}", signal, process.pid(), e.getMessage());
            return false;
        }
    }
}
