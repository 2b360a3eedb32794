package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform;
import io.wakeline.platform.Platform.Write;
import io.wakeline.probe.Prober;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A real platform with a folder for its apps, and a record of all that it publishes and that they print. */
abstract class ProcessFixture {
    static final RevisionId WEB = RevisionId.of("local", "web", "web");
    static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    static final String CLASSPATH = System.getProperty("java.class.path");
    static final String IDLE = "while :; do sleep 1; done";
    static final List<String> RELATIVES = List.of("child", "grandchild", "orphan", "daemon", "detached");

    static final Prober PROBER = new Prober();

    final ProcessPlatform platform = new ProcessPlatform(PROBER);
    final Map<RevisionId, Workload> workloads = new ConcurrentHashMap<>();
    final List<Workload> history = new CopyOnWriteArrayList<>();
    final List<String> printed = new CopyOnWriteArrayList<>();

    @TempDir
    Path dir;

    private final Logger appLog = Logger.getLogger("app");
    private final Handler recorder = new Handler() {
        @Override
        public void publish(LogRecord line) {
            printed.add(line.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @BeforeEach
    void record() {
        appLog.addHandler(recorder);
        platform.watch(new Platform.Watcher() {
            @Override
            public void changed(Workload workload) {
                history.add(workload);
                workloads.put(workload.id(), workload);
            }

            @Override
            public void removed(RevisionId id) {
                workloads.remove(id);
            }
        });
    }

    @AfterEach
    void leaveNothing() {
        platform.kill();
        platform.close();
        appLog.removeHandler(recorder);
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(30));
    }

    static Optional<Command> sh(String text) {
        return Optional.of(new Command.Shell(text));
    }

    static Optional<Command> words(String... words) {
        return Optional.of(new Command.Words(List.of(words)));
    }

    Settings running(Optional<Command> command) {
        return Settings.DEFAULTS
                .with(Keys.COMMAND, command)
                .with(Keys.DIR, dir.toString())
                .with(Keys.ENV, Map.of("JAVA", JAVA, "CLASSPATH", CLASSPATH, "APP", SampleApp.class.getName()))
                .with(Keys.STOP_TIMEOUT, Duration.ofMinutes(5))
                .with(Keys.HOSTS, List.of("web.localhost"));
    }

    Settings idle() {
        return running(sh(IDLE));
    }

    /** Starts the app, and listens on its port in its place. */
    FakeApp startWithFakeApp(Settings settings) throws IOException {
        start(settings);
        return new FakeApp(port());
    }

    int port() {
        return web().instances().get(0).address().getPort();
    }

    static List<String> ids(Workload workload) {
        return workload.instances().stream().map(Instance::id).toList();
    }

    /**
     * A command whose {@link #RELATIVES} each note a SIGTERM. Only its session gives the orphan away, only its
     * environment the daemon, and only its parent the detached one.
     */
    String family() throws IOException {
        Files.writeString(dir.resolve("relative"), """
                exec >/dev/null 2>&1
                trap 'echo TERM >>$1.signals; exit' TERM
                [ $1 = child ] && sh relative grandchild &
                echo $$ >$1
                while :; do sleep 1 & wait $!; done
                """);
        return """
                sh relative child &
                (env -i PATH="$PATH" sh relative orphan &)
                (setsid sh relative daemon &)
                env -i PATH="$PATH" setsid sh relative detached &
                wait
                """;
    }

    List<Long> familyPids() throws IOException {
        List<Long> pids = new ArrayList<>();
        for (String name : RELATIVES) {
            pids.add(pid(name));
        }
        return pids;
    }

    Settings server(String address) {
        return running(words(JAVA, "-XX:TieredStopAtLevel=1", SampleApp.class.getName(), address, "$PORT"));
    }

    Settings server() {
        return server("127.0.0.1");
    }

    void apply(Settings settings) {
        platform.apply(List.of(new Revision(WEB, settings)));
    }

    void start(Settings settings) {
        apply(settings);
        assertThat(wake(WEB)).isEqualTo(Write.DONE);
    }

    Write wake(RevisionId id) {
        return platform.wake(id).toCompletableFuture().join();
    }

    void resize(int replicas, String... victims) {
        assertThat(platform.resize(WEB, web().version(), replicas, Set.of(victims))
                        .toCompletableFuture()
                        .join())
                .isEqualTo(Write.DONE);
    }

    Workload web() {
        return workloads.get(WEB);
    }

    Workload until(Predicate<Workload> condition) {
        return await().until(this::web, condition);
    }

    Instance ready() {
        return until(web -> web.ready() == 1).instances().stream()
                .filter(Instance::ready)
                .findFirst()
                .orElseThrow();
    }

    void untilEmpty() {
        until(web -> web.instances().isEmpty());
    }

    String obstacle() {
        return until(web -> web.obstacle().isPresent()).obstacle().orElseThrow();
    }

    /** The line that an app writes to this file. */
    String written(String name) throws IOException {
        Path file = dir.resolve(name);
        await().until(() -> Files.exists(file) && Files.readString(file).endsWith("\n"));
        return Files.readString(file).strip();
    }

    long pid(String name) throws IOException {
        return Long.parseLong(written(name));
    }

    static boolean alive(long pid) {
        return ProcessTable.find(pid).isPresent();
    }

    static ServerSocket listener() throws IOException {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    static Optional<Integer> unusedPort() throws IOException {
        try (ServerSocket socket = listener()) {
            return Optional.of(socket.getLocalPort());
        }
    }
}
