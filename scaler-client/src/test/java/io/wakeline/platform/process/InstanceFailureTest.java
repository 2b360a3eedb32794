package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InstanceFailureTest extends ProcessFixture {
    @Test
    void aCrashedInstanceIsReplacedAndLeavesNoChild() throws IOException {
        start(running(sh("sleep 300 & echo $! >>children; exec $JAVA $APP 127.0.0.1 $PORT")));
        Instance first = ready();
        long child = pid("children");

        ProcessHandle.of(pid("app.pid")).orElseThrow().destroyForcibly();

        until(web -> !ids(web).contains(first.id()) && web.ready() == 1);
        assertThat(alive(child)).isFalse();
        assertThat(history).allMatch(web -> web.obstacle().isEmpty());
    }

    @Test
    void anInstanceThatStopsListeningIsReplacedAndCountsAsACrash() throws IOException {
        start(idle());
        int port = 0;
        for (int i = 0; i < 3; i++) {
            until(web -> web.instances().size() == 1);
            port = port();
            try (FakeApp app = new FakeApp(port)) {
                app.reply(200);
            }
            String id = ready().id();
            platform.unreachable(WEB, id);
            platform.unreachable(WEB, id); // Hearing it twice is still one crash.
            until(web -> !ids(web).contains(id));
        }

        assertThat(obstacle()).isEqualTo("crashed 3 times in a row; last it stopped listening on port " + port);
    }

    @Test
    void anInstanceThatIsStartingOrStillListensIsLeftAlone() throws IOException {
        start(idle());
        String id = ids(web()).get(0);
        platform.unreachable(WEB, id);
        platform.unreachable(WEB, "long-gone");
        platform.unreachable(RevisionId.of("local", "other", "other"), id);
        try (FakeApp app = new FakeApp(port())) {
            app.reply(200);
            ready();

            platform.unreachable(WEB, id);

            await().during(Duration.ofMillis(200)).until(() -> web().ready() == 1);
        }
        assertThat(history.stream().flatMap(web -> ids(web).stream())).containsOnly(id);
    }

    @Test
    void theThirdCrashIsAnObstacleUntilAnInstanceIsReady() throws IOException {
        long began = System.nanoTime();
        start(running(sh("[ -e fixed ] || exit 3; exec $JAVA $APP 127.0.0.1 $PORT")));
        obstacle();

        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(100 + 200));
        assertThat(history.stream().flatMap(web -> web.obstacle().stream()))
                .startsWith("crashed 3 times in a row; last it exited with code 3");
        assertThat(history.stream()
                        .takeWhile(web -> web.obstacle().isEmpty())
                        .flatMap(web -> ids(web).stream())
                        .distinct())
                .hasSize(3);

        Files.createFile(dir.resolve("fixed"));
        assertThat(until(web -> web.ready() == 1).obstacle()).isEmpty();
    }

    @Test
    void aCommandThatJustEndsIsToldOfStopCommandAndSleepClearsTheObstacle() {
        start(running(sh("true")));
        assertThat(obstacle()).contains("exited with code 0", "needs a stop-command");

        resize(0);

        assertThat(web().obstacle()).isEmpty();
    }

    @Test
    void anEditClearsTheObstacleAndStartsAtOnce() {
        // With a max-scale of 1 it would first wait for what the failed instance has left running.
        Settings settings = running(sh("no-such-program")).with(Keys.MAX_SCALE, Optional.of(2));
        start(settings);
        assertThat(obstacle()).isEqualTo("cannot start: command not found (exit code 127)");
        int before = history.size();

        apply(settings.with(Keys.READY_PATH, Optional.of("/health")));

        assertThat(history.stream().skip(before))
                .anyMatch(web ->
                        web.obstacle().isEmpty() && !web.instances().stream().allMatch(Instance::terminating));
    }

    @ParameterizedTest
    @CsvSource({
        "no-such-program, 'no-such-program'' is not on the PATH'",
        "./absent, absent does not exist",
        "./plain, plain is not executable"
    })
    void aProgramThatCannotRunIsNamed(String program, String reason) throws IOException {
        Files.createFile(dir.resolve("plain"));
        start(running(words(program)));

        assertThat(obstacle()).startsWith("cannot start: ").endsWith(reason);
    }

    @Test
    void aMissingFolderIsAnObstacleOnlyUntilAProcessStarts() throws IOException {
        start(idle().with(Keys.DIR, dir.resolve("later").toString()));
        assertThat(obstacle()).isEqualTo("cannot start: the folder " + dir.resolve("later") + " does not exist");

        Files.createDirectory(dir.resolve("later"));

        assertThat(until(web -> web.obstacle().isEmpty()).ready()).isZero();
    }

    @Test
    void aBadVariableIsRefusedWithoutItsValue() {
        start(idle().with(Keys.ENV, Map.of("TOKEN", "secret\0")));

        assertThat(obstacle()).contains("env", "NUL").doesNotContain("secret");
    }

    @Test
    void anotherProgramOnTheFixedPortIsNeverTakenForTheApp() throws IOException {
        try (ServerSocket other = listener()) {
            int port = other.getLocalPort();
            start(server().with(Keys.PORT, Optional.of(port)).with(Keys.HOSTS, List.of()));

            assertThat(obstacle()).isEqualTo("cannot start: port " + port + " is in use by another program");
            assertThat(history).allMatch(web -> web.ready() == 0);
        }
        assertThat(until(web -> web.ready() == 1).obstacle()).isEmpty();
    }

    @Test
    void twoAppsTakeTurnsOnOneFixedPort() throws IOException {
        Settings settings = idle().with(Keys.PORT, unusedPort());
        RevisionId other = RevisionId.of("local", "other", "other");
        platform.apply(List.of(new Revision(WEB, settings), new Revision(other, settings)));
        wake(WEB);
        wake(other);
        assertThat(workloads.get(other).obstacle().orElseThrow()).endsWith("is in use by local/web");

        resize(0);

        await().until(() -> workloads.get(other).obstacle().isEmpty());
        assertThat(workloads.get(other).instances()).hasSize(1);
    }
}
