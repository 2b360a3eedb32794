package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several revisions of one local app, and edits as rollouts. */
@Execution(CONCURRENT)
@Tag("slow")
class RolloutIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @ParameterizedTest
    @ValueSource(strings = {"overlap", "recreate"})
    void aBrokenEditDropsNoRequestAndAGoodOneThenTakesOver(String strategy) throws Exception {
        App app = wakeline.app(strategy, "rollout: " + strategy, "progress-deadline: 20s");
        ContinuousPosts traffic = new ContinuousPosts(app);
        try (traffic) {
            traffic.awaitMoreFrom("v1");

            app.set("command: exit 3");
            await().untilAsserted(() -> assertThat(states(app))
                    .containsEntry(strategy, "failed 0")
                    .containsValue("awake 100")
                    .hasSize(2));
            traffic.awaitMoreFrom("v1");

            app.deploy("v2");
            traffic.awaitMoreFrom("v2");
            await().untilAsserted(() -> assertThat(states(app)).isEqualTo(Map.of(strategy, "awake 100")));
        }
        assertThat(traffic.results()).containsExactly("200 from v1", "200 from v2");
        assertThat(app.script().alive()).hasSize(1);
    }

    @Test
    void recreateHoldsRequestsUntilTheOldInstanceHasFinishedAndGone() throws Exception {
        App app = wakeline.app("alone", "rollout: recreate");
        app.script().block("work");
        Client slow = app.send("GET /slow", "X-Script: pass work");
        await().until(() -> !app.script().received().isEmpty());

        app.deploy("v2");
        await().untilAsserted(() -> assertThat(states(app)).containsEntry("alone", "waking 100"));
        Client held = app.send("GET /next");
        app.awaitCounts(1, 0);
        assertThat(app.script().starts()).hasSize(1);
        app.script().unblock("work");

        assertThat(slow.finish().header("X-Version")).isEqualTo("v1");
        assertThat(held.finish().header("X-Version")).isEqualTo("v2");
    }

    @Test
    void editsThatComeFasterThanTheAppStartsDoNotStarveItsRequests() throws Exception {
        App app = wakeline.app("edited", "rollout: recreate");
        app.script().block("start");
        Client held = app.send("GET /x");
        await().until(() -> app.script().starts().size() == 1);

        app.deploy("v2");
        app.deploy("v3");
        app.script().unblock("start");

        assertThat(held.finish().header("X-Version")).isEqualTo("v1");
        await().until(() -> "v3".equals(app.get("/x").header("X-Version")));
        assertThat(app.script().starts()).hasSize(2);
    }

    @Test
    void anEditThatMendsAStartThatHangsDoesNotWaitForTheProgressDeadline() throws Exception {
        App app = wakeline.app("mended", "rollout: recreate", "command: sleep 600");
        Client held = app.send("GET /x");
        app.awaitCounts(1, 0);

        app.deploy("v2");

        assertThat(held.finish().header("X-Version")).isEqualTo("v2");
    }

    @Test
    void aRequestThatNeverEndsHoldsUpRecreateOnlyForTheStopTimeout() throws Exception {
        App app = wakeline.app("stuck", "rollout: recreate", "stop-timeout: 1s");
        app.script().block("work");
        try (Client endless = app.send("POST /slow", "Content-Length: 0", "X-Script: pass work")) {
            await().until(() -> !app.script().received().isEmpty());

            app.deploy("v2");

            assertThat(endless.finish().statusAndOutcome()).isEqualTo("502 upstream-failed");
            assertThat(app.get("/next").header("X-Version")).isEqualTo("v2");
        }
    }

    @Test
    void aRevisionThatWasEditedWhileWakelineWasStoppedKeepsTheTraffic(@TempDir Path folder) throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        String v1 = "apps:\n  api:\n    hosts: api.test\n    revisions:\n      v1: {command: "
                + new JsonArray(script.command("v1")) + "}\n";
        Path file = Files.writeString(folder.resolve("wakeline.yaml"), v1);
        String v2 = "      v2: {command: %s}\n";
        try (Wakeline first = new Wakeline(Invocation.wakeline(folder, "run").onFreePorts())) {
            assertThat(first.get("api.test", "/x").header("X-Version")).isEqualTo("v1");
            Files.writeString(file, v1 + v2.formatted(new JsonArray(script.command("v2"))));
            Path state = folder.resolve(".wakeline/wakeline.yaml.rollouts.json");
            await().until(() -> Files.exists(state) && Files.readString(state).contains("\"active\":[\"v2@"));
        }

        Files.writeString(file, v1 + v2.formatted(new JsonArray(script.command("v2 edited"))));
        try (Wakeline second = new Wakeline(Invocation.wakeline(folder, "run").onFreePorts())) {
            assertThat(second.get("api.test", "/x").header("X-Version")).isEqualTo("v2 edited");
        }
    }

    @Test
    void aNewRevisionThatStartsMoreSlowlyThanItsTimeoutProvesItselfWhileTheAppSleeps() throws Exception {
        App app = wakeline.app("patient", "timeout: 1ms");
        app.script().block("start");

        app.deploy("v2");
        await().until(() -> app.script().starts().size() == 1);
        app.script().unblock("start");

        await().untilAsserted(() -> assertThat(states(app)).isEqualTo(Map.of("patient", "awake 100")));
    }

    @Test
    void aCookieKeepsAClientOnItsRevisionAndReachesNoneWithoutTraffic() throws Exception {
        App app = wakeline.app("split", "sticky-cookie: rev");
        declare(
                app,
                Map.of(
                        "a",
                        Map.of("weight", 1),
                        "b",
                        Map.of("weight", 1),
                        "c",
                        Map.of("preview-hosts", "c.split.test")));

        Set<String> first = new HashSet<>();
        await().until(() -> {
            Message answer = app.get("/x", "Cookie: rev=c");
            first.add(answer.header("X-Version") + " "
                    + answer.header("Set-Cookie").split(";", 2)[0]);
            return first.size() >= 2;
        });

        assertThat(first).containsExactlyInAnyOrder("a rev=a", "b rev=b");
        assertThat(IntStream.range(0, 20).mapToObj(i -> app.get("/x", "Cookie: other=1; rev=b")))
                .allSatisfy(answer -> assertThat(answer.header("X-Version") + " " + answer.header("Set-Cookie"))
                        .isEqualTo("b null"));
        assertThat(states(app)).containsEntry("c", "asleep 0");
        assertThat(wakeline.running().get("c.split.test", "/x").header("X-Version"))
                .isEqualTo("c");
    }

    @Test
    void requestsHeldForARevisionThatFailsMoveToOneThatCanServe() throws Exception {
        App app = wakeline.app("canary");
        declare(app, Map.of("good", Map.of("weight", 1), "bad", Map.of("weight", 9, "command", "exit 3")));

        List<Client> clients = app.sendMany(30, "GET /x");

        assertThat(clients.stream().map(client -> client.finish().header("X-Version")))
                .containsOnly("good");
    }

    @Test
    void aFailedRevisionStaysPassedOverAfterARestartAndDamagedStateIsReported(@TempDir Path folder) throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        String v1 = "apps:\n  api:\n    hosts: api.test\n    revisions:\n      v1: {command: "
                + new JsonArray(script.command("v1")) + "}\n";
        Files.writeString(
                folder.resolve("wakeline.yaml"), v1 + "      v2: {command: sleep 600, progress-deadline: 1s}\n");
        Path state = folder.resolve(".wakeline/wakeline.yaml.rollouts.json");
        try (Wakeline first = new Wakeline(Invocation.wakeline(folder, "run").onFreePorts())) {
            assertThat(first.get("api.test", "/x").header("X-Version")).isEqualTo("v1");
            await().until(() -> Files.exists(state) && Files.readString(state).contains("\"failed\":{\"v2@"));
        }

        try (Wakeline second = new Wakeline(Invocation.wakeline(folder, "run").onFreePorts())) {
            assertThat(second.admin().revision("v2").getMap())
                    .containsEntry("state", "failed")
                    .containsEntry("desired", 0);
            assertThat(second.admin().revision("v1").getMap()).containsEntry("weight", 100);
        }

        Files.writeString(state, "{\"version\":2}");
        try (Wakeline third = new Wakeline(Invocation.wakeline(folder, "run").onFreePorts())) {
            assertThat(third.admin().status("problems"))
                    .singleElement()
                    .asString()
                    .contains("rollouts.json", "format 2");
            assertThat(third.get("api.test", "/x").header("X-Version")).isEqualTo("v1");
        }
        assertThat(state).hasContent("{\"version\":2}");
    }

    private static void declare(App app, Map<String, Map<String, Object>> revisions) throws IOException {
        JsonObject declared = new JsonObject();
        revisions.forEach((name, settings) -> declared.put(
                name, JsonObject.of("command", app.script().command(name)).mergeIn(new JsonObject(settings))));
        wakeline.edit(apps -> apps.getJsonObject(app.name()).put("revisions", declared));
    }

    /** Each revision's state and weight, by its name. */
    private static Map<String, String> states(App app) {
        return wakeline.admin().revisionsOf(app.name()).stream()
                .collect(Collectors.toMap(
                        one -> one.getString("name"), one -> one.getString("state") + " " + one.getInteger("weight")));
    }
}
