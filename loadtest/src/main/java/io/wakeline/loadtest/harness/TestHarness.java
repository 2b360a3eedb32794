package io.wakeline.loadtest.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * The temporary folder and the processes of one load test.
 *
 * <p>The test's thread and the shutdown hook may both close it. The lock makes the later one wait for the earlier, and
 * no process starts after closing, so Ctrl-C leaves none behind.
 */
public final class TestHarness implements AutoCloseable {
    private final Path folder;
    private final Deque<ChildProcess> children = new ArrayDeque<>();
    private boolean closed;

    private TestHarness(Path folder) {
        this.folder = folder;
    }

    public static TestHarness open() throws IOException {
        TestHarness harness = new TestHarness(Files.createTempDirectory("wakeline-loadtest-"));
        Runtime.getRuntime().addShutdownHook(new Thread(harness::close));
        return harness;
    }

    /** The root of the checkout, as given by the run script. */
    public static Path checkout() {
        return Path.of(System.getProperty("wakeline.root", "")).toAbsolutePath();
    }

    /** The JVM that runs the load test. */
    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** Runs a class of this module that needs no library, in a JVM that takes little from what is measured. */
    public static List<String> java(Class<?> main, String... args) {
        String classes = checkout().resolve("loadtest/target/classes").toString();
        return Stream.concat(
                        Stream.of(
                                java(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classes, main.getName()),
                        Stream.of(args))
                .toList();
    }

    /** Debian installs servers in a folder that is only on root's PATH. */
    public static String program(String name) {
        Path debian = Path.of("/usr/sbin", name);
        return Files.isExecutable(debian) ? debian.toString() : name;
    }

    public Path folder() {
        return folder;
    }

    public synchronized ChildProcess start(String name, List<String> words, String... more) throws IOException {
        List<String> command = Stream.concat(words.stream(), Stream.of(more)).toList();
        if (closed) {
            throw new LoadTestFailure("interrupted");
        }
        Path log = Files.createTempFile(folder, name, ".log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        try {
            ChildProcess child = new ChildProcess(name, builder.start(), log);
            children.push(child);
            return child;
        } catch (IOException e) {
            throw new LoadTestFailure("cannot start " + name + ": " + e.getMessage());
        }
    }

    /** Stops the newest process first, so that clients leave before their servers drain. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        children.forEach(ChildProcess::stop);
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
