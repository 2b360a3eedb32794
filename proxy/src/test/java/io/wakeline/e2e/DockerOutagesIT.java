package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Containers through a restart of Wakeline, and through the loss of the engine. */
@Tag("docker")
class DockerOutagesIT {
    private Docker docker;

    @BeforeEach
    void connect(@TempDir Path folder) {
        docker = new Docker(folder);
    }

    @AfterEach
    void removeContainers() throws Exception {
        docker.signalEngine("CONT");
        docker.removeAll();
    }

    @ParameterizedTest
    @CsvSource({"TERM, running, v1", "KILL, paused, unloaded"})
    void aRestartOfWakelineStopsNone(String signal, String leftAs, String page) throws Exception {
        docker.create("up");
        docker.create("frozen", "pause-after: 1s");
        String[] unloads = {
            "pause-after: 1s",
            "pause-command: echo unloaded > /www/index.html",
            "resume-command: echo v1 > /www/index.html",
            "timeout: 1m"
        };
        docker.create("unloaded", unloads);
        unloads[3] = "exclusive: gpu";
        docker.create("exclusive", unloads);
        List<String> apps = List.of("up", "frozen", "unloaded", "exclusive");
        try (DockerWakeline first = DockerWakeline.start(docker)) {
            assertThat(apps).allMatch(app -> first.version(app).equals("v1"));
            apps.stream().skip(1).forEach(app -> first.awaitState(app, "paused"));
            first.running().signal(signal);
            first.running().awaitExit();
        }
        assertThat(docker.status("frozen")).isEqualTo(leftAs);
        assertThat(docker.run("exec", "unloaded", "cat", "/www/index.html")).isEqualTo(page);
        assertThat(docker.run("exec", "exclusive", "cat", "/www/index.html")).isEqualTo("unloaded");
        Instant restart = Instant.now();

        try (DockerWakeline second = DockerWakeline.start(docker)) {
            second.awaitState("up", "awake");
            for (String app : apps) {
                assertThat(second.version(app)).as(app).isEqualTo("v1");
                assertThat(docker.time(app, "StartedAt")).isBefore(restart);
            }
        }
    }

    @Test
    void withTheEngineFrozenAwakeAppsServeNothingIsLoweredAndAWakeIsKept() throws Exception {
        docker.create("up", "sleep-after: 1s");
        docker.create("down");
        try (DockerWakeline wakeline = DockerWakeline.start(docker)) {
            assertThat(wakeline.version("up")).isEqualTo("v1");
            Client download = wakeline.running().connect().request("GET /cgi-bin/slow", "up.test");
            Message head = download.head();
            docker.signalEngine("STOP");
            Client held = wakeline.running().connect().request("GET /", "down.test");
            assertThat(download.body(head).body()).isEqualTo("first\nlast\n");

            wakeline.awaitReason("up", "not lowered, because the engine cannot be reached");
            assertThat(wakeline.version("up")).isEqualTo("v1");
            assertThat(wakeline.problems()).contains("the engine cannot be reached (it does not answer)");

            docker.signalEngine("CONT");
            assertThat(held.finish().status()).isEqualTo(200);
            wakeline.awaitState("up", "asleep");
            assertThat(wakeline.problems()).isEqualTo("[]");
        }
    }

    @Test
    void whatChangedDuringAGapIsFoundByListingAgain() throws Exception {
        docker.create("stopped");
        docker.create("removed");
        try (EngineRelay relay = new EngineRelay();
                DockerWakeline wakeline =
                        DockerWakeline.start(docker, invocation -> invocation.env("DOCKER_HOST", relay.address()))) {
            assertThat(wakeline.version("stopped")).isEqualTo("v1");
            relay.setOpen(false);
            await().until(() -> wakeline.problems().contains("the engine cannot be reached"));
            docker.run("kill", "stopped");
            docker.run("rm", "removed");
            docker.create("added");
            docker.run("start", "added");

            relay.setOpen(true);
            wakeline.awaitState("added", "awake");
            wakeline.awaitState("stopped", "asleep");
            await().until(() ->
                    wakeline.running().admin().revisionsOf("removed").isEmpty());
            assertThat(wakeline.version("stopped")).isEqualTo("v1");
        }
    }

    @Test
    void aContainerThatCannotBeReadHoldsUpNoOther() throws Exception {
        docker.create("good");
        docker.create("bad");
        try (EngineRelay relay = new EngineRelay()) {
            relay.failReadsOf(Optional.of(docker.run("inspect", "--format={{.Id}}", "bad")));
            try (DockerWakeline wakeline =
                    DockerWakeline.start(docker, invocation -> invocation.env("DOCKER_HOST", relay.address()))) {
                assertThat(wakeline.version("good")).isEqualTo("v1");
                assertThat(wakeline.problems()).contains("cannot be read: no such layer");

                relay.failReadsOf(Optional.empty());
                wakeline.awaitState("bad", "asleep");
                assertThat(wakeline.problems()).isEqualTo("[]");
            }
        }
    }
}
