package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The real jar, serving. Closing it fails the test if it leaked a buffer, or logged a stack trace or JVM warning. */
final class Wakeline implements AutoCloseable {
    private static final Pattern WARNINGS = Pattern.compile("(?m)LEAK:|^\\s+at \\S+\\(|^WARNING: |VM warning");

    private final Invocation invocation;
    private final Process process;
    private final int port;
    private final Admin admin;

    Wakeline(Invocation invocation) throws IOException {
        this.invocation = invocation;
        process = invocation.spawn();
        try {
            port = announcedPort("Listening");
            admin = new Admin(announcedPort("Admin"));
            await().until(() -> admin.get("/readyz").status() == 200);
        } catch (IOException | RuntimeException | AssertionError e) {
            process.destroyForcibly();
            throw e;
        }
    }

    Process process() {
        return process;
    }

    int port() {
        return port;
    }

    Admin admin() {
        return admin;
    }

    String output() throws IOException {
        return invocation.out();
    }

    String log() throws IOException {
        return invocation.err();
    }

    Client connect() {
        return new Client(port);
    }

    boolean listens() {
        try {
            connect().close();
            return true;
        } catch (UncheckedIOException refused) {
            return false;
        }
    }

    Message get(String host, String target, String... fields) {
        return connect().request("GET " + target, host, fields).finish();
    }

    /** Open network sockets, listeners included. Linux only. */
    long sockets() throws IOException {
        return socketNames().size();
    }

    /** The bytes that wait in its TCP sockets, in both directions. Linux only. */
    long queuedInKernel() throws IOException {
        List<String> own = socketNames();
        List<String> lines = new ArrayList<>(Files.readAllLines(Path.of("/proc/net/tcp")));
        if (Files.exists(Path.of("/proc/net/tcp6"))) {
            lines.addAll(Files.readAllLines(Path.of("/proc/net/tcp6")));
        }
        return lines.stream()
                .map(line -> line.strip().split(" +", -1))
                .filter(columns -> own.contains("socket:[" + columns[9] + "]"))
                .flatMap(columns -> Stream.of(columns[4].split(":", -1)))
                .mapToLong(queue -> Long.parseLong(queue, 16))
                .sum();
    }

    private List<String> socketNames() throws IOException {
        Path proc = Path.of("/proc/" + process.pid());
        // The JDK and jcmd open a few Unix sockets on first use, and keep them.
        List<String> unix = Files.readAllLines(proc.resolve("net/unix")).stream()
                .map(line -> "socket:[" + line.split(" +", -1)[6] + "]")
                .toList();
        List<String> names = new ArrayList<>();
        try (Stream<Path> descriptors = Files.list(proc.resolve("fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    String target = Files.readSymbolicLink(descriptor).toString();
                    if (target.startsWith("socket:") && !unix.contains(target)) {
                        names.add(target);
                    }
                } catch (NoSuchFileException closedMeanwhile) {
                    // It no longer counts.
                }
            }
        }
        return names;
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Sends SIGTERM and waits for the exit status. */
    int terminate() throws IOException, InterruptedException {
        process.destroy();
        return awaitExit();
    }

    int awaitExit() throws IOException, InterruptedException {
        assertThat(process.waitFor(Waits.LIMIT.toSeconds(), SECONDS))
                .as("Wakeline ended after SIGTERM. Its log:%n%s", log())
                .isTrue();
        return process.exitValue();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        try {
            if (process.isAlive()) {
                flushOutLeaks();
                terminate();
            }
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        assertThat(log()).doesNotContainPattern(WARNINGS);
    }

    /** Netty reports a lost buffer only once it has been collected and another is allocated. */
    private void flushOutLeaks() throws IOException, InterruptedException {
        Process jcmd = new ProcessBuilder(
                        Jvm.tool("jcmd"), "-J-XX:TieredStopAtLevel=1", String.valueOf(process.pid()), "GC.run")
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(jcmd.waitFor()).as("exit status of jcmd GC.run").isZero();
        for (int i = 0; i < 5; i++) {
            // Malformed, so that it wakes nothing whatever the routes are.
            connect().send("?\r\n\r\n").finish();
        }
    }

    private int announcedPort(String what) throws IOException {
        Pattern line = Pattern.compile(what + " on http://127\\.0\\.0\\.1:(\\d+)\\D");
        await().until(() -> !process.isAlive() || line.matcher(log()).find());
        Matcher found = line.matcher(log());
        assertThat(found.find()).as("Wakeline started. Its log:%n%s", log()).isTrue();
        return Integer.parseInt(found.group(1));
    }
}
