package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An env file's values reach the app's process, and nothing that Wakeline prints. */
@Tag("slow")
class EnvFileIT {
    @TempDir
    Path folder;

    @Test
    void anEditRollsOutAndABadOneIsKeptOut() throws Exception {
        Path env = Files.writeString(folder.resolve(".env"), "V=hush-1\nPORT=1\n");
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {app: {hosts: app.test, env-file: .env, command: " + new JsonArray(appWithVersionV()) + "}}");
        Invocation.Result check =
                Invocation.wakeline(folder, "check", "wakeline.yaml").run();
        assertThat(check.out() + check.err()).contains(".env").doesNotContain("hush");
        try (Wakeline own = new Wakeline(Invocation.wakeline(folder, "run").onFreePorts())) {
            assertThat(version(own)).isEqualTo("hush-1");

            Files.writeString(env, "V=hush-2\n");
            await().until(() -> "hush-2".equals(version(own)));

            Files.writeString(env, "V='hush-3\n");
            await().untilAsserted(
                            () -> assertThat(own.admin().get("/api/v1/status").body())
                                    .contains(".env:1: ")
                                    .doesNotContain("hush"));
            assertThat(version(own)).isEqualTo("hush-2");
            assertThat(own.admin().activity("local/app").encode())
                    .contains("V (values hidden)")
                    .doesNotContain("hush");
            assertThat(own.log() + own.output()).contains(".env:1: ").doesNotContain("hush");
        }
    }

    @Test
    void aSingleCommandGetsTheFileOfTheWorkingFolder() throws Exception {
        Files.writeString(folder.resolve(".env"), "export V=\"hush\"\r\n");
        Invocation run = Invocation.wakeline(folder, "run", "--set", "env-file=.env")
                .onFreePorts()
                .with(List.of("--"))
                .with(appWithVersionV());
        try (Wakeline own = new Wakeline(run)) {
            assertThat(version(own)).isEqualTo("hush");
        }
    }

    private List<String> appWithVersionV() throws IOException {
        List<String> words = new ScriptedAppControl(folder).command("");
        List<String> command = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" $V", "sh"));
        command.addAll(words.subList(0, words.size() - 1));
        return command;
    }

    private static String version(Wakeline wakeline) {
        return wakeline.get("app.test", "/x").header("X-Version");
    }
}
