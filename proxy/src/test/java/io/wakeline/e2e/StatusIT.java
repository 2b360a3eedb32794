package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(CONCURRENT)
@Tag("slow")
class StatusIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @TempDir
    Path folder;

    private Invocation status(String... args) throws IOException {
        return Invocation.wakeline(
                        folder,
                        "status",
                        "--admin",
                        "127.0.0.1:" + wakeline.admin().port())
                .with(List.of(args));
    }

    @Test
    void oneAppTellsWhatWokeItAndKeepsSecretsAndEscapesOut() throws Exception {
        App app = wakeline.app("shop", "timeout: 7m", "env: TOKEN=hunter2");
        assertThat(app.get("/cart?key=hunter2", "User-Agent: bot\u009b2J").statusAndOutcome())
                .isEqualTo("200");
        await().until(() ->
                wakeline.admin().get("/api/v1/activity?app=shop").body().contains("GET shop.test"));

        String text = status("shop").run().out();

        assertThat(text)
                .contains(
                        "wake  GET shop.test/cart from 127.0.0.1 (bot\\u009b2J)",
                        "until ready",
                        "TOKEN (values hidden)")
                .containsPattern("timeout +7m")
                .containsPattern("instance +shop-\\d+ ready")
                .doesNotContain("hunter2");
        List<String> lines = text.lines().toList();
        assertThat(lines.get(1).indexOf("awake")).isEqualTo(lines.get(0).indexOf("STATE"));
        JsonObject revision = new JsonObject(
                        status("local/shop", "--json").run().out())
                .getJsonArray("revisions")
                .getJsonObject(0);
        assertThat(revision.getString("state")).isEqualTo("awake");
        assertThat(revision.getJsonObject("lastWake").getLong("readyMillis")).isPositive();
    }

    @Test
    void watchingShowsAChange() throws Exception {
        App app = wakeline.app("watched");
        Invocation watch = status("--watch");
        Process process = watch.spawn();
        try {
            await().untilAsserted(() -> assertThat(watch.out()).containsPattern("local/watched +asleep"));
            app.awake();
            await().untilAsserted(() -> assertThat(watch.out()).containsPattern("local/watched +awake"));
        } finally {
            process.destroy();
        }
    }

    @Test
    void aWrongAppOrPortIsNamed() throws Exception {
        wakeline.app("inventory");

        assertThat(status("inventroy").run())
                .isEqualTo(
                        new Invocation.Result(1, "", "wakeline: unknown app 'inventroy'; did you mean 'inventory'?\n"));
        assertThat(status("--admin", "127.0.0.1:" + wakeline.running().port())
                        .run()
                        .err())
                .contains("is not Wakeline's admin port")
                .hasLineCount(1);
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:9090, 200",
        "[::1]:9090, 200",
        "admin.localhost, 200",
        "evil.test, 403",
        "localhost.evil.test, 403",
        "127.0.0.1.evil.test, 403"
    })
    void onLoopbackOnlyItsOwnNamesAreAnswered(String host, int code) {
        assertThat(new Client(wakeline.admin().port())
                        .request("GET /api/v1/status", host)
                        .finish()
                        .status())
                .isEqualTo(code);
    }
}
