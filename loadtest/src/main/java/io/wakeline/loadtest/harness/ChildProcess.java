package io.wakeline.loadtest.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that a {@link TestHarness} started, with its descendants and its output. */
public final class ChildProcess {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final int STOP_SECONDS = 10;
    private static final int LINES_SHOWN = 30;

    private final String name;
    private final Process process;
    private final Path log;

    /** Something to wait for. */
    public interface Condition {
        boolean holds() throws IOException;
    }

    ChildProcess(String name, Process process, Path log) {
        this.name = name;
        this.process = process;
        this.log = log;
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    /** Waits for something that this process should bring about, and fails early if it exits instead. */
    public void await(String what, Condition condition) throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (!condition.holds()) {
            if (!process.isAlive()) {
                throw failure(name + " exited with status " + process.exitValue() + " before " + what);
            }
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw failure("waited " + TIMEOUT.toSeconds() + " s for " + what);
            }
            Thread.sleep(10);
        }
    }

    /** Returns the exit status of a process that should need about {@code expected}. */
    public int awaitExit(Duration expected) throws IOException, InterruptedException {
        if (!process.waitFor(expected.plus(TIMEOUT).toMillis(), TimeUnit.MILLISECONDS)) {
            throw failure(name + " did not finish");
        }
        return process.exitValue();
    }

    /** User and system time of every thread of the process and its living descendants, from /proc on Linux. */
    public Duration cpuTime() throws IOException {
        if (!process.isAlive()) {
            throw failure(name + " exited with status " + process.exitValue());
        }
        return tree().stream()
                .flatMap(member -> member.info().totalCpuDuration().stream())
                .reduce(Duration.ZERO, Duration::plus);
    }

    /** A line of Linux's {@code /proc/PID/status}, such as {@code VmRSS}, in bytes. */
    public long memory(String field) throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc", String.valueOf(pid()), "status"))) {
            if (line.startsWith(field + ":")) {
                return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
        throw failure(name + " has no " + field);
    }

    /** A failure that shows the end of this process's output, since the log goes with the harness. */
    public LoadTestFailure failure(String message) throws IOException {
        List<String> lines = output().lines().toList();
        List<String> last = lines.subList(Math.max(0, lines.size() - LINES_SHOWN), lines.size());
        return new LoadTestFailure(
                last.isEmpty() ? message : message + "\n" + name + " wrote:\n  " + String.join("\n  ", last));
    }

    /** SIGTERM comes first, so that a profiler gets to write its recording. */
    void stop() {
        if (!process.isAlive()) {
            return;
        }
        List<ProcessHandle> tree = tree();
        process.destroy();
        process.onExit()
                .completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS)
                .join();
        tree.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    private List<ProcessHandle> tree() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
    }
}
