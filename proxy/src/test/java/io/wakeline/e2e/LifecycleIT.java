package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static io.wakeline.e2e.Waits.since;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Wakeline from its start to its end, each test with a process of its own. */
@Execution(CONCURRENT)
class LifecycleIT {
    @TempDir
    Path folder;

    @Test
    void aCommandIsStartedByARequestAndIsGoneAfterSleepAfter() throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        try (Wakeline wakeline = new Wakeline(run(script.command("v1"), "--set", "sleep-after=3s"))) {
            assertThat(script.starts()).isEmpty();

            Message cold = wakeline.get("any.test", "/first");
            long beforeLastRequest = System.nanoTime();
            Message warm = wakeline.get("other.test", "/second");

            assertThat(cold.statusAndOutcome()).isEqualTo("200");
            assertThat(cold.header("Server-Timing")).matches("wakeline-hold;dur=[0-9.]+");
            assertThat(warm.statusAndOutcome()).isEqualTo("200");
            assertThat(warm.header("Server-Timing")).isNull();
            await().untilAsserted(() -> assertThat(wakeline.log()).contains("scripted app is starting"));

            await().until(() -> script.alive().isEmpty());
            assertThat(since(beforeLastRequest)).isGreaterThanOrEqualTo(ofSeconds(3));
            assertThat(wakeline.get("any.test", "/third").statusAndOutcome()).isEqualTo("200");
            assertThat(script.starts()).hasSize(2);
        }
    }

    @Test
    void sigtermLetsARequestFinishAndLeavesNoChild() throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        try (Wakeline wakeline = new Wakeline(run(underAShell(script)))) {
            script.block("work");
            Client client = wakeline.connect().request("GET /x", "any.test", "X-Script: pass work");
            await().until(() -> !script.received().isEmpty());
            List<ProcessHandle> children = wakeline.process().descendants().toList();

            wakeline.process().destroy();

            await().until(() -> wakeline.admin().get("/readyz").status() == 503);
            script.unblock("work");
            assertThat(client.finish().statusAndOutcome()).isEqualTo("200");
            assertThat(wakeline.awaitExit()).isZero();
            assertThat(script.alive()).isEmpty();
            awaitGone(children);
        }
    }

    @Test
    @Tag("slow")
    void aRequestStillHeldAtTheEndOfTheDrainIsToldSo() throws Exception {
        try (Wakeline wakeline = new Wakeline(run(List.of("sleep", "600"), "--drain-timeout", "1s"))) {
            Client client = wakeline.connect().request("GET /x", "any.test");
            await().until(() -> wakeline.admin().status("revisions").get(0).getInteger("held") == 1);

            wakeline.terminate();

            assertThat(client.finish().statusAndOutcome()).isEqualTo("503 shutting-down");
        }
    }

    @EnabledOnOs(OS.LINUX)
    @Test
    @Tag("slow")
    void sigkillLeavesNoChild() throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        try (Wakeline wakeline = new Wakeline(run(underAShell(script)))) {
            assertThat(wakeline.get("any.test", "/x").statusAndOutcome()).isEqualTo("200");
            List<ProcessHandle> children = wakeline.process().descendants().toList();
            assertThat(children).extracting(ProcessHandle::pid).containsAll(script.starts());

            wakeline.process().destroyForcibly().waitFor();

            awaitGone(children);
        }
    }

    @Test
    @Tag("slow")
    void variablesStandInForFlagsAndAnUntrustedClientsForwardedFieldsAreReplaced() throws Exception {
        Invocation invocation = Invocation.wakeline(folder, "run", "--")
                .with(new ScriptedAppControl(folder).command("v1"))
                .env("WAKELINE_LISTEN", "127.0.0.1:0")
                .env("WAKELINE_ADMIN", "127.0.0.1:0")
                .env("WAKELINE_TRUSTED_PROXIES", "192.0.2.0/24");
        try (Wakeline wakeline = new Wakeline(invocation)) {
            Message seen = ScriptedAppControl.seenByApp(wakeline.get(
                    "any.test",
                    "/x",
                    "X-Forwarded-For: 192.0.2.7",
                    "X-Forwarded-Proto: https",
                    "X-Forwarded-Host: outer.test"));

            assertThat(wakeline.port()).isNotEqualTo(8080);
            assertThat(wakeline.admin().port()).isNotEqualTo(9090);
            assertThat(seen.header("X-Forwarded-For")).isEqualTo("127.0.0.1");
            assertThat(seen.header("X-Forwarded-Proto")).isEqualTo("http");
            assertThat(seen.header("X-Forwarded-Host")).isEqualTo("any.test");
        }
    }

    @Test
    @Tag("slow")
    void theDemoDoesWhatItsGuideSays() throws Exception {
        Invocation demo =
                Invocation.wakeline(folder, "demo", "--set", "sleep-after=1s").onFreePorts();
        try (Wakeline wakeline = new Wakeline(demo)) {
            await().untilAsserted(() -> assertThat(demo.out())
                    .contains("curl -i -H 'Host: hello.localhost' http://127.0.0.1:" + wakeline.port() + "/")
                    .contains("curl http://127.0.0.1:" + wakeline.admin().port() + "/api/v1/status"));
            Client slow = wakeline.connect().request("GET /", "slow.localhost");
            Client stuck = wakeline.connect().request("GET /", "stuck.localhost");
            Client stream = wakeline.connect().request("GET /", "stream.localhost");

            assertThat(wakeline.get("hello.localhost", "/").body()).startsWith("Hello from hello");
            assertThat(wakeline.get("localhost", "/").body()).startsWith("Hello from hello");
            assertThat(slow.finish().body()).startsWith("Hello from slow");
            assertThat(stuck.finish().statusAndOutcome()).isEqualTo("504 timeout");
            assertThat(stream.finish().body()).contains("event 1 of 5", "event 5 of 5");
            await().untilAsserted(() -> assertThat(wakeline.admin().status("revisions"))
                    .extracting(revision -> revision.getString("state"))
                    .containsOnly("asleep"));
        }
    }

    private Invocation run(List<String> command, String... flags) throws IOException {
        return Invocation.wakeline(folder, "run")
                .onFreePorts()
                .with(List.of(flags))
                .with(List.of("--"))
                .with(command);
    }

    /** Makes the app a grandchild, which a signal to the child alone would miss. */
    private static List<String> underAShell(ScriptedAppControl script) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "\"$@\" & wait", "sh"));
        command.addAll(script.command("v1"));
        return command;
    }

    private static void awaitGone(List<ProcessHandle> processes) {
        try {
            await().untilAsserted(() -> assertThat(processes).noneMatch(process -> Jvm.isRunning(process.pid())));
        } finally {
            processes.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
