package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.platform.Platform.Write;
import io.wakeline.settings.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The fixture's stop-timeout is longer than any wait, so only a test that shortens it can pass through SIGKILL. */
class StopSettingsTest extends ProcessFixture {
    private static final String IGNORES_TERM = "trap '' TERM; sleep 300 & echo $! >child; echo $$ >pid; wait";

    @Test
    @EnabledOnOs(OS.LINUX)
    void sigtermReachesTheWholeTree() throws IOException {
        start(running(sh(family())));
        List<Long> pids = familyPids();

        resize(0);
        untilEmpty();

        assertThat(pids).noneMatch(ProcessFixture::alive);
        assertThat(RELATIVES)
                .allSatisfy(name -> assertThat(dir.resolve(name + ".signals")).hasContent("TERM"));
    }

    @Test
    void stoppingOneInstanceSparesTheOther() throws IOException {
        start(running(sh("echo $$ >$PORT; " + IDLE)));
        resize(2);
        List<Instance> both = web().instances();
        long first = pid(Integer.toString(both.get(0).address().getPort()));
        long second = pid(Integer.toString(both.get(1).address().getPort()));

        resize(1, both.get(0).id());
        until(web -> web.instances().size() == 1);

        assertThat(alive(first)).isFalse();
        assertThat(alive(second)).isTrue();
    }

    @Test
    void whatAnAppStartsToCleanUpMayFinish() throws IOException {
        start(running(sh("trap 'sleep 0.6 && echo saved; exit' TERM; echo $$ >pid; " + IDLE)));
        written("pid");

        platform.close();

        assertThat(printed).endsWith("[web] saved");
        assertThat(wake(WEB)).isEqualTo(Write.CONFLICT);
    }

    @Test
    void sigkillFollowsTheStopTimeout() throws IOException {
        Duration timeout = Duration.ofMillis(300);
        start(running(sh(IGNORES_TERM)).with(Keys.STOP_TIMEOUT, timeout));
        List<Long> pids = List.of(pid("pid"), pid("child"));
        long began = System.nanoTime();

        resize(0);
        untilEmpty();

        assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(timeout);
        assertThat(pids).noneMatch(ProcessFixture::alive);
    }

    @Test
    void killingEndsTheWaitOfClose() throws IOException {
        start(running(sh(IGNORES_TERM)));
        List<Long> pids = List.of(pid("pid"), pid("child"));
        CompletableFuture<Void> closed = CompletableFuture.runAsync(platform::close);
        until(web -> web.replicas() == 0);
        assertThat(closed).isNotDone();

        platform.kill();

        await().until(closed::isDone);
        assertThat(pids).noneMatch(ProcessFixture::alive);
    }

    @Test
    void aStopCommandRunsInPlaceOfSigterm() throws IOException {
        String app = "trap 'echo TERM' TERM; echo $$ >pid; until [ -e stop ]; do sleep 0.05; done";
        try (FakeApp fake = startWithFakeApp(running(sh(app)).with(Keys.STOP_COMMAND, sh("echo $PORT >>stop")))) {
            fake.reply(200);
            int port = ready().address().getPort();
            written("pid");

            platform.close();

            assertThat(written("stop")).isEqualTo(Integer.toString(port));
            assertThat(printed).isEmpty();
        }
    }

    @Test
    void withAStopCommandTheCommandMayExitAndLeaveTheAppRunning() throws IOException {
        start(running(sh("$JAVA $APP 127.0.0.1 $PORT &")).with(Keys.STOP_COMMAND, sh("kill $(cat app.pid)")));
        String id = ready().id();
        await().until(() -> printed.contains("[web] GET / HTTP/1.1"));

        platform.close();

        assertThat(alive(pid("app.pid"))).isFalse();
        assertThat(history.stream().flatMap(web -> ids(web).stream())).containsOnly(id);
    }

    @Test
    @Tag("slow")
    void anAppLeftRunningIsRestartedWhenItsPortCloses() throws IOException {
        try (FakeApp app = startWithFakeApp(running(sh("true")).with(Keys.STOP_COMMAND, sh("echo stopped >>log")))) {
            app.reply(200);
        }
        String first = ready().id();

        until(web -> web.instances().size() == 1 && !ids(web).contains(first));

        assertThat(written("log")).isEqualTo("stopped");
    }

    @Test
    void anAppThatStartsAfterItsStopCommandIsStoppedToo() throws IOException {
        start(running(sh("echo $$ >pid; until [ -e tried ]; do sleep 0.05; done; touch running"))
                .with(Keys.STOP_COMMAND, sh("rm -f running; touch tried")));
        written("pid");

        platform.close();

        assertThat(dir.resolve("running")).doesNotExist();
    }

    @Test
    void aFailingStopCommandGivesWayToTheSignal() throws IOException {
        start(running(sh("echo $$ >pid; " + IDLE)).with(Keys.STOP_COMMAND, words("no-such-program")));
        long pid = pid("pid");

        resize(0);
        untilEmpty();

        assertThat(alive(pid)).isFalse();
    }

    @Test
    void aHangingStopCommandIsKilledWithTheApp() throws IOException {
        start(running(sh(IGNORES_TERM))
                .with(Keys.STOP_COMMAND, sh("echo $$ >stopper; " + IDLE))
                .with(Keys.STOP_TIMEOUT, Duration.ofSeconds(1)));
        long pid = pid("pid");

        resize(0);
        untilEmpty();

        assertThat(List.of(pid, pid("stopper"))).noneMatch(ProcessFixture::alive);
    }

    @Test
    void aWakeWaitsForTheStopCommandThatWouldStopItsInstanceToo() throws IOException {
        String stop = "until [ -e go ]; do sleep 0.05; done; echo down >>log";
        try (FakeApp app = startWithFakeApp(running(sh("echo up >>log")).with(Keys.STOP_COMMAND, sh(stop)))) {
            app.reply(200);
            ready();
            written("log");
            resize(0);
            assertThat(wake(WEB)).isEqualTo(Write.DONE);
            assertThat(web().instances()).singleElement().matches(Instance::terminating);
        }
        Files.createFile(dir.resolve("go"));

        await().untilAsserted(() -> assertThat(dir.resolve("log")).hasContent("up\ndown\nup"));
    }
}
