package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Edits to the config file apply while requests flow, and drop none. */
@Execution(CONCURRENT)
@Tag("slow")
class ReloadIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void aChangedSettingAppliesWithoutRestartingTheApp() throws Exception {
        App app = wakeline.app("tuned");
        ContinuousPosts traffic = new ContinuousPosts(app);
        try (traffic) {
            traffic.awaitMoreFrom("v1");

            app.set("hosts: tuned.test, alias.test", "max-concurrency: 1");

            traffic.awaitMoreFrom("v1");
            assertThat(wakeline.running().get("alias.test", "/x").header("X-Running"))
                    .isEqualTo("1");
        }
        assertThat(traffic.results()).containsExactly("200 from v1");
        assertThat(app.script().starts()).hasSize(1);
    }

    @Test
    void aChangedCommandTakesOverAndTheOldInstanceFinishesItsWork() throws Exception {
        App app = wakeline.app("deployed");
        app.script().block("work");
        Client slow = app.send("GET /slow", "X-Script: pass work");
        await().until(() -> !app.script().received().isEmpty());
        ContinuousPosts traffic = new ContinuousPosts(app);
        try (traffic) {
            traffic.awaitMoreFrom("v1");

            app.deploy("v2");

            traffic.awaitMoreFrom("v2");
            app.script().unblock("work");
            assertThat(slow.finish().header("X-Version")).isEqualTo("v1");
            await().untilAsserted(() -> assertThat(app.script().alive())
                    .containsExactly(app.script().starts().get(1)));
            traffic.awaitMoreFrom("v2");
        }
        assertThat(traffic.results()).containsExactly("200 from v1", "200 from v2");
    }

    @Test
    void aRemovedAppFinishesItsRequestsAndThenGoesWithItsMetrics() throws Exception {
        App app = wakeline.app("removed", "max-concurrency: 1");
        app.script().block("work");
        List<Client> clients = app.sendMany(3, "GET /slow", "X-Script: pass work");
        app.awaitCounts(2, 1);
        assertThat(wakeline.admin().get("/metrics").body()).contains("app=\"removed\"");

        app.remove();

        assertThat(app.get("/new").statusAndOutcome()).isEqualTo("404 no-route");
        app.script().unblock("work");
        assertThat(clients.stream().map(client -> client.finish().statusAndOutcome()))
                .containsOnly("200");
        await().untilAsserted(() -> {
            assertThat(app.script().alive()).isEmpty();
            assertThat(wakeline.admin().revisionsOf("removed")).isEmpty();
            assertThat(wakeline.admin().get("/metrics").body()).doesNotContain("app=\"removed\"");
        });
    }

    @Test
    void aBadEditIsKeptOutAndReportedUntilItIsMended(@TempDir Path folder) throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        String config = "apps:\n  app:\n    command: " + new JsonArray(script.command("v1")) + "\n    hosts: ";
        Path file = Files.writeString(folder.resolve("apps.yaml"), config + "old.test\n");
        try (Wakeline own =
                new Wakeline(Invocation.wakeline(folder, "run", "apps.yaml").onFreePorts())) {
            script.block("work");
            Client running = own.connect().request("GET /slow", "old.test", "X-Script: pass work");

            Files.writeString(file, config + "new.test\n    timeout: soon\n");

            await().untilAsserted(() -> assertThat(own.admin().status("problems"))
                    .anySatisfy(
                            problem -> assertThat(problem.getString("message")).contains("timeout", "soon")));
            assertThat(own.get("old.test", "/x").statusAndOutcome()).isEqualTo("200");
            assertThat(own.get("new.test", "/x").statusAndOutcome()).isEqualTo("404 no-route");

            Files.writeString(file, config + "new.test\n    timeout: 1m\n");

            await().until(() -> own.get("new.test", "/x").status() == 200);
            await().until(() -> own.admin().status("problems").isEmpty());
            script.unblock("work");
            assertThat(running.finish().statusAndOutcome()).isEqualTo("200");
            assertThat(script.starts()).hasSize(1);
        }
    }

    @Test
    void anEditOfDefaultsWakesNoAppAndSighupReloads(@TempDir Path folder) throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        List<String> words = script.command("");
        List<String> command = new ArrayList<>(List.of("sh", "-c", "[ $V != broken ] && exec \"$@\" $V", "sh"));
        command.addAll(words.subList(0, words.size() - 1));
        String config = """
                defaults: {env: {V: %%s}}
                x-app: &app {command: %s}
                apps:
                  first: {<<: *app, hosts: first.test}
                  second: {<<: *app, hosts: second.test}
                  revised: {<<: *app, hosts: revised.test, revisions: {a: {weight: 1}, b: {weight: 1}}}
                """.formatted(new JsonArray(command));
        Path file = Files.writeString(folder.resolve("wakeline.yaml"), config.formatted("v1"));
        try (Wakeline own =
                new Wakeline(Invocation.wakeline(folder, "run").onFreePorts().hearingHangUps())) {
            Files.writeString(file, config.formatted("v2"));
            awaitNewDefinitions(own, 4);

            assertThat(own.log()).doesNotContain("waking");
            assertThat(own.get("first.test", "/x").header("X-Version")).isEqualTo("v2");
            assertThat(script.starts()).hasSize(1);

            Files.writeString(file, config.formatted("broken"));
            own.signal("HUP");
            awaitNewDefinitions(own, 7);
            await().until(() -> own.log().contains("SIGHUP"));

            assertThat(own.log()).doesNotContain("Stopping", "[second]", "[revised/");
            assertThat(own.get("first.test", "/x").header("X-Version")).isEqualTo("v2");
            assertThat(own.get("second.test", "/x").header("X-Version"))
                    .as("the last definition that nothing speaks against")
                    .isEqualTo("v1");
        }
    }

    /** Until so many new definitions have got their app's traffic, or been started for it. */
    private static void awaitNewDefinitions(Wakeline own, int count) {
        await().until(() -> own.log()
                        .lines()
                        .filter(line -> line.contains("has the traffic") || line.contains("waking to"))
                        .count()
                >= count);
        own.admin().status("revisions"); // A round after that, so that whatever it would start has been.
    }
}
