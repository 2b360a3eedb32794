package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Containers of a real engine, woken and put to sleep by their labels. */
@Tag("docker")
class DockerIT {
    private static Docker docker;
    private static DockerWakeline wakeline;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        docker = new Docker(folder);
        wakeline = DockerWakeline.start(docker);
        assertThat(wakeline.problems()).contains("no container has the label wakeline.enabled=true");
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            wakeline.close();
        } finally {
            docker.removeAll();
        }
    }

    private static void create(String name, List<String> flags, String... settings) throws Exception {
        docker.create(name, flags, settings);
        wakeline.awaitState(name, "asleep");
    }

    private static void create(String name, String... settings) throws Exception {
        create(name, List.of(), settings);
    }

    @Test
    void aRequestStartsAContainerAndADownloadIsNotCutByItsSleep() throws Exception {
        create("plain", "sleep-after: 1s");
        assertThat(wakeline.get("plain", "/cgi-bin/slow").body()).isEqualTo("first\nlast\n");
        wakeline.awaitState("plain", "asleep");
        assertThat(docker.status("plain")).isEqualTo("exited");
        assertThat(wakeline.version("plain")).isEqualTo("v1");
    }

    @Test
    void oneThatOthersStartIsTakenOnAndOneWithoutTheLabelIsLeftAlone() throws Exception {
        docker.create("off", List.of("--label=wakeline.enabled=false"), "sleep-after: 1s");
        docker.run("start", "off");
        create("adopted", "sleep-after: 2s");
        for (int i = 0; i < 3; i++) {
            docker.run("start", "adopted");
            wakeline.awaitState("adopted", "awake");
            wakeline.awaitState("adopted", "asleep");
        }
        assertThat(docker.status("off")).isEqualTo("running");
        assertThat(wakeline.version("off")).startsWith("404");
    }

    @Test
    void oneThatOthersStopOrPauseStaysSoUntilARequest() throws Exception {
        create("theirs");
        assertThat(wakeline.version("theirs")).isEqualTo("v1");
        docker.run("stop", "theirs");
        wakeline.awaitState("theirs", "asleep");
        assertThat(wakeline.version("theirs")).isEqualTo("v1");
        docker.run("pause", "theirs");
        wakeline.awaitState("theirs", "paused");
        assertThat(wakeline.version("theirs")).isEqualTo("v1");
        assertThat(wakeline.running().admin().activity("theirs").encode()).doesNotContain("\"crash\"");
    }

    @Test
    void itIsPausedResumedAndUnpausedForItsStop() throws Exception {
        create("light", List.of("--health-cmd=true"), "pause-after: 1s");
        assertThat(wakeline.version("light")).isEqualTo("v1");
        Instant started = docker.time("light", "StartedAt");
        for (int i = 0; i < 2; i++) {
            wakeline.awaitState("light", "paused");
            assertThat(docker.status("light")).isEqualTo("paused");
            assertThat(wakeline.version("light")).isEqualTo("v1");
        }
        wakeline.awaitState("light", "paused");
        assertThat(wakeline.command("sleep", "light").exit()).isZero();
        assertThat(docker.time("light", "StartedAt")).isEqualTo(started);
        assertThat(docker.run("inspect", "--format={{.State.ExitCode}}", "light"))
                .as("ended by SIGTERM")
                .isEqualTo("143");
    }

    @Test
    void theHealthcheckIsReadinessAndIsRunWithoutWaitingForItsInterval() throws Exception {
        create("checked", List.of("--health-cmd=test -e /healthy", "--health-interval=1h"));
        Client request = wakeline.running().connect().request("GET /", "checked.test");
        await().until(() -> wakeline.command("logs", "checked").out().contains("web server is starting"));
        assertThat(wakeline.status("checked").getMap()).containsEntry("held", 1).containsEntry("ready", 0);
        docker.run("exec", "checked", "touch", "/healthy");
        assertThat(request.finish().status()).isEqualTo(200);
    }

    @Test
    void anUnhealthyContainerGetsNoRequestsUntilItHasRecovered() throws Exception {
        create("sick", List.of("--health-cmd=test ! -e /sick", "--health-interval=300ms", "--health-retries=2"));
        assertThat(wakeline.version("sick")).isEqualTo("v1");
        docker.run("exec", "sick", "touch", "/sick");
        wakeline.awaitState("sick", "waking");
        docker.run("exec", "sick", "rm", "/sick");
        assertThat(wakeline.version("sick")).isEqualTo("v1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--tty=false", "--tty=true", "--restart=always"})
    void aCrashIsReportedWithItsOutputAndRestartAndLogsWork(String flag) throws Exception {
        String name = flag.replaceAll("\\W", "");
        create(name, List.of(flag));
        assertThat(wakeline.version(name)).isEqualTo("v1");
        Instant first = docker.time(name, "StartedAt");
        assertThat(wakeline.command("restart", name).exit()).isZero();
        assertThat(docker.time(name, "StartedAt")).isAfter(first);

        new Invocation(docker.folder(), List.of("docker", "exec", name, "killall", "-KILL", "httpd")).run();
        await().untilAsserted(() -> assertThat(wakeline.command("logs", name).out())
                .contains(
                        "web server is starting",
                        "on standard error",
                        "[wakeline] stopped",
                        "[wakeline] exited with code 137"));
        assertThat(wakeline.version(name)).isEqualTo("v1");
        assertThat(wakeline.running().admin().activity(name).encode()).contains("\"exitCode\":137");
    }

    @Test
    void oneThatCannotStartFailsItsRequestsWithTheReason() throws Exception {
        create("missing", List.of("--init=false", "--entrypoint=/no/such/program"));
        create("crashing", List.of("--entrypoint=false"));
        create("cut-off", List.of("--network=none"), "port: 8000");
        for (String app : List.of("missing", "crashing", "cut-off")) {
            assertThat(wakeline.version(app)).isEqualTo("503 revision-failing");
        }
        wakeline.awaitReason("missing", "/no/such/program");
        wakeline.awaitReason("crashing", "times in a row; last it exited with code 1");
        wakeline.awaitReason("cut-off", "its port 8000 cannot be reached");
        docker.run("rm", "--force", "missing", "crashing", "cut-off");
        await().until(() -> wakeline.version("missing").startsWith("404"));
    }

    @Test
    void aBadLabelIsReportedAndItsContainerIsNotStopped() throws Exception {
        create("typo", "sleep-after: 1s", "idle-timeout: soon", "timout: 1s");
        assertThat(wakeline.version("typo")).isEqualTo("v1");
        wakeline.awaitReason("typo", "not lowered, because the label wakeline.idle-timeout cannot be read");
        assertThat(wakeline.problems()).contains("the label wakeline.timout", "did you mean 'timeout'");
    }

    @Test
    void oneThatAStopWouldRemoveIsServedAndNeverStopped() throws Exception {
        create("disposable", List.of("--rm"), "sleep-after: 1s");
        assertThat(wakeline.version("disposable")).isEqualTo("v1");
        wakeline.awaitReason("disposable", "not lowered, because it was run with --rm");
        assertThat(wakeline.command("restart", "disposable").err()).contains("a stop would remove it");
        assertThat(docker.status("disposable")).isEqualTo("running");
    }

    @Test
    void aMigrationThatFailsForComposeIsNotRunAgain() throws Exception {
        create("failing-job", List.of("--entrypoint=false"), "hosts: ", "once: true");
        docker.run("start", "failing-job");
        await().until(() ->
                wakeline.running().admin().activity("failing-job").encode().contains("exited with code 1"));
        wakeline.awaitState("failing-job", "asleep");
        assertThat(wakeline.running().admin().activity("failing-job").encode()).containsOnlyOnce("\"crash\"");
    }

    @Test
    void aQueueInAnotherContainerWakesItsWorker() throws Exception {
        // The image has no Redis, so the host's own is mounted into it.
        JsonObject broker = Docker.service(
                        List.of("redis-server", "--protected-mode", "no", "--save", ""), "min-scale: 1")
                .put("volumes", List.of("/usr:/usr:ro", "/lib:/lib:ro", "/lib64:/lib64:ro"));
        JsonObject worker = Docker.service(
                        List.of("sh", "-c", "while :; do redis-cli -h jobs blpop work 0; done"),
                        "queue: redis://jobs/0/work",
                        "job-time: 1s",
                        "sleep-after: 1s")
                .put("volumes", broker.getValue("volumes"));
        docker.compose(docker.project("queues", JsonObject.of("jobs", broker, "worker", worker)), "create");
        wakeline.awaitReason("worker", "no jobs and no requests");
        docker.run("exec", "queues-jobs-1", "redis-cli", "rpush", "work", "job-one");
        await().until(() -> wakeline.command("logs", "worker").out().contains("job-one"));
        wakeline.awaitState("worker", "asleep");
    }

    @Test
    void aBusyCommandRunsInTheContainerAndKeepsIt() throws Exception {
        create("busy", "sleep-after: 1s", "busy-command: test ! -e /done");
        assertThat(wakeline.version("busy")).isEqualTo("v1");
        wakeline.awaitReason("busy", "busy-command exits with code 0");
        docker.run("exec", "busy", "touch", "/done");
        wakeline.awaitState("busy", "asleep");
    }

    @Test
    void noRequestIsLostWhileComposeRecreatesAService() throws Exception {
        JsonObject web = Docker.service(Docker.WEB_SERVER, "hosts: recreated.test");
        Path file = docker.project("my_project", JsonObject.of("recreated", web));
        docker.compose(file, "up", "--detach");
        wakeline.awaitState("recreated", "awake");
        assertThat(wakeline.status("recreated").getString("namespace")).isEqualTo("my_project");

        docker.project(
                "my_project", JsonObject.of("recreated", web.put("environment", JsonObject.of("VERSION", "v2"))));
        Process compose = new Invocation(
                        docker.folder(), List.of("docker-compose", "--file", file.toString(), "up", "--detach"))
                .spawn();
        Set<String> answers = new LinkedHashSet<>();
        await().pollInterval(Duration.ofMillis(10)).until(() -> {
            answers.add(wakeline.version("recreated"));
            return !compose.isAlive() && answers.contains("v2");
        });
        assertThat(compose.exitValue()).isZero();
        assertThat(answers).containsExactly("v1", "v2");

        docker.compose(file, "run", "--detach", "recreated", "sleep", "600");
        assertThat(wakeline.command("sleep", "my_project/recreated").exit()).isZero();
        assertThat(docker.run("ps", "--format={{.Names}}", "--filter=name=recreated"))
                .as("only the one-off runs")
                .matches("\\S+-run-\\S+");
    }

    @Test
    void aDeployOrARestartKeepsTheDatabaseUpAndRunsNoMigrationOfItsOwn() throws Exception {
        JsonObject web = Docker.service(Docker.WEB_SERVER, "hosts: shop.test")
                .put(
                        "depends_on",
                        JsonObject.of("schema", JsonObject.of("condition", "service_completed_successfully")));
        JsonObject services = JsonObject.of(
                "shop",
                web,
                "store",
                Docker.service(List.of("sleep", "600"), "sleep-after: 1s"),
                "schema",
                Docker.service(List.of("true")).put("depends_on", List.of("store")));
        Path file = docker.project("deploys", services);
        docker.compose(file, "create");
        wakeline.awaitState("shop", "asleep");
        assertThat(wakeline.version("shop")).isEqualTo("v1");
        List<Instant> starts =
                List.of(docker.time("deploys-store-1", "StartedAt"), docker.time("deploys-schema-1", "StartedAt"));
        await().during(Duration.ofSeconds(2))
                .until(() -> wakeline.status("store").getString("reason").equals("needed by shop"));

        docker.run("restart", "deploys-shop-1");
        assertThat(wakeline.version("shop")).isEqualTo("v1");
        web.put("environment", JsonObject.of("VERSION", "v2"));
        docker.compose(docker.project("deploys", services), "up", "--detach", "--no-deps", "shop");
        await().until(() -> wakeline.version("shop").equals("v2"));

        await().during(Duration.ofSeconds(2))
                .until(() -> wakeline.status("store").getString("reason").equals("needed by shop"));
        assertThat(List.of(docker.time("deploys-store-1", "StartedAt"), docker.time("deploys-schema-1", "StartedAt")))
                .isEqualTo(starts);
        assertThat(wakeline.problems()).contains("its new container has no depends_on");

        docker.compose(file, "stop");
        wakeline.awaitState("shop", "asleep");
        wakeline.awaitState("store", "asleep");
        assertThat(docker.time("deploys-store-1", "StartedAt")).isEqualTo(starts.get(0));
    }

    @Test
    void aRenamedContainerIsResumedUnderItsNewName() throws Exception {
        create(
                "before",
                "pause-after: 1s",
                "pause-command: echo unloaded > /www/index.html",
                "resume-command: echo v1 > /www/index.html");
        assertThat(wakeline.version("before")).isEqualTo("v1");
        wakeline.awaitState("before", "paused");
        docker.run("rename", "before", "after");
        await().until(() -> !wakeline.running().admin().revisionsOf("after").isEmpty());
        assertThat(wakeline.running().admin().revisionsOf("before")).isEmpty();
        assertThat(wakeline.version("before")).isEqualTo("v1");
    }

    @Test
    void aScaledServiceUsesAsManyOfItsContainersAsItsLoadNeeds() throws Exception {
        JsonObject web = Docker.service(
                Docker.WEB_SERVER,
                "hosts: shared.test",
                "paths: /scaled",
                "strip-prefix: true",
                "target: 1",
                "window: 2s",
                "sleep-after: 1s");
        docker.compose(docker.project("scaling", JsonObject.of("scaled", web.put("scale", 2))), "create");
        create("neighbour", "hosts: shared.test");
        wakeline.awaitState("scaled", "asleep");

        await().until(() -> {
            List<Client> clients = IntStream.range(0, 6)
                    .mapToObj(i -> wakeline.running().connect().request("GET /scaled/cgi-bin/slow", "shared.test"))
                    .toList();
            clients.forEach(client -> assertThat(client.finish().body()).isEqualTo("first\nlast\n"));
            return wakeline.status("scaled").getInteger("ready") == 2;
        });
        wakeline.awaitState("scaled", "asleep");
        assertThat(docker.run("ps", "--quiet", "--filter=name=scaled")).isEmpty();
        assertThat(wakeline.version("shared")).isEqualTo("v1");
    }

    @Test
    void aTcpPortOfItsOwnWakesIt() throws Exception {
        int port = FixedPorts.freePort();
        create("bytes", "hosts: ", "protocol: tcp", "listen: " + port);
        await().ignoreExceptions()
                .until(() ->
                        new Client(port).request("GET /", "any").finish().body().equals("v1\n"));
    }

    @Test
    void exclusiveContainersThatComposeStartsTogetherTakeTurns() throws Exception {
        JsonObject unloading = Docker.service(
                Docker.WEB_SERVER,
                "hosts: chat.test",
                "exclusive: gpu",
                "pause-command: echo unloaded > /www/index.html",
                "resume-command: echo loaded on $PORT > /www/index.html");
        Path file = docker.project(
                "models",
                JsonObject.of(
                        "chat",
                        unloading,
                        "paint",
                        Docker.service(Docker.WEB_SERVER, "hosts: paint.test", "exclusive: gpu")));
        docker.compose(file, "up", "--detach");
        await().untilAsserted(() -> assertThat(Stream.of("chat", "paint")
                        .map(app -> wakeline.status(app).getString("state"))
                        .filter(state -> state.matches("asleep|paused")))
                .hasSize(1));

        assertThat(wakeline.get("chat", "/").status()).isEqualTo(200);
        assertThat(wakeline.version("paint")).isEqualTo("v1");
        assertThat(docker.run("exec", "models-chat-1", "cat", "/www/index.html"))
                .isEqualTo("unloaded");
        assertThat(wakeline.version("chat")).isEqualTo("loaded on 8000");
        assertThat(docker.status("models-paint-1")).isEqualTo("exited");
    }
}
