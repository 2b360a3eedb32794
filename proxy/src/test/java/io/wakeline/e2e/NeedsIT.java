package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
@Tag("slow")
class NeedsIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void needsStartFirstAndSideBySideAndSleepLast() throws Exception {
        App db = wakeline.app("db", "hosts: none", "sleep-after: 1s");
        App cache = wakeline.app("cache", "hosts: none", "sleep-after: 1s");
        App api = wakeline.app("api", "needs: db, cache", "sleep-after: 1s");
        App web = wakeline.app("web", "needs: api");
        db.script().block("start");
        cache.script().block("start");

        Client click = web.send("GET /x");
        await().until(() ->
                db.script().starts().size() + cache.script().starts().size() == 2);
        cache.script().unblock("start");
        await().until(() -> api.status().getString("reason").startsWith("waiting for db, which it needs, for "));
        assertThat(web.status().getMap()).containsEntry("state", "waking").containsEntry("held", 1);
        assertThat(api.script().starts()).isEmpty();
        assertThat(web.script().starts()).isEmpty();
        db.script().unblock("start");

        assertThat(click.finish().statusAndOutcome()).isEqualTo("200");
        await().until(() -> db.status().getString("reason").equals("needed by api"));
        web.set("sleep-after: 1s");
        db.awaitAsleep();
        cache.awaitAsleep();
        assertThat(wakeline.running().log())
                .containsSubsequence(
                        "local/web: going to sleep", "local/api: going to sleep", "local/db: going to sleep");
        assertThat(Stream.of(db, cache, api, web)
                        .map(app -> app.script().starts().size()))
                .containsOnly(1);
    }

    @Test
    void waitingForANeedDoesNotUseUpTheProgressDeadline() throws Exception {
        App slow = wakeline.app("slow");
        slow.script().block("start");
        App eager = wakeline.app("eager", "needs: slow", "progress-deadline: 1s", "min-scale: 1");
        await().until(() ->
                eager.status().getString("reason").matches("waiting for slow, which it needs, for ([2-9]|\\d\\d)s"));

        assertThat(wakeline.running().log()).doesNotContain("local/eager: no instance");
    }

    @Test
    void aNeedThatCannotStartFailsTheRequestQuicklyAndIsNamed() throws Exception {
        wakeline.app("broken", "command: exit 3");
        wakeline.app("middle", "needs: broken");
        App top = wakeline.app("top", "needs: middle");

        assertThat(top.get("/x").statusAndOutcome()).isEqualTo("503 revision-failing");

        assertThat(top.status().getString("reason"))
                .contains("needs middle, which cannot start: needs broken", "code 3");
        assertThat(top.script().starts()).isEmpty();
    }

    @Test
    void aCycleAndAMissingNameAreReportedAndHoldNoRequest() throws Exception {
        wakeline.app("hen", "needs: egg");
        App egg = wakeline.app("egg", "needs: hen, nest");

        assertThat(egg.get("/x").statusAndOutcome()).isEqualTo("200");
        assertThat(wakeline.admin().status("problems"))
                .filteredOn(problem -> problem.getString("object").equals("local/egg"))
                .extracting(problem -> problem.getString("message"))
                .satisfiesExactly(
                        cycle -> assertThat(cycle).contains("egg -> hen -> egg"),
                        missing -> assertThat(missing).contains("no app 'nest'"));
    }

    @Test
    @Tag("programs")
    void anAppThatCannotStartWithoutRedisWorksFromCold() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        App redis = wakeline.app(
                "redis",
                "hosts: none",
                "sleep-after: 1s",
                "port: " + port,
                "command: exec redis-server --bind 127.0.0.1 --port $PORT --save ''");
        App counter = wakeline.app("counter", script -> {
            List<String> command = new ArrayList<>(
                    List.of("sh", "-c", "redis-cli -p " + port + " incr starts >> seen && exec \"$@\"", "sh"));
            command.addAll(script.command("v1"));
            return JsonObject.of("command", command, "dir", "counter", "needs", "redis", "sleep-after", "1s");
        });

        for (int round = 0; round < 2; round++) {
            assertThat(counter.get("/x").statusAndOutcome()).isEqualTo("200");
            redis.awaitAsleep();
        }

        assertThat(counter.script().folder().resolve("seen"))
                .as("a fresh Redis each time, and no failed try")
                .hasContent("1\n1");
        assertThat(wakeline.running().log()).doesNotContain("Could not connect to Redis");
    }
}
