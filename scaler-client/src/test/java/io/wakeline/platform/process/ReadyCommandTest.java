package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.process.CheckCommand.Result;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReadyCommandTest extends ProcessFixture {
    private static final String NOTES_RUNS = "echo $PORT >>runs; [ -e up ]";
    private static final String HANGS = "echo $$ >check; exec sleep 300";

    @Test
    void itAloneDecidesAndTheAppGetsOneBareConnection() throws IOException {
        try (FakeApp app = startWithFakeApp(checkedBy(NOTES_RUNS))) {
            assertThat(app.reply("")).isEmpty();
            await().until(() -> written("runs").lines().count() >= 3);
            assertThat(web().ready()).isZero();

            Files.createFile(dir.resolve("up"));

            ready();
            assertThat(written("runs").lines()).containsOnly(Integer.toString(port()));
            assertThat(app.hasCaller()).isFalse();
        }
    }

    @Test
    void withAReadyPathBothMustPassInOneRound() throws IOException {
        try (FakeApp app = startWithFakeApp(
                checkedBy("[ -e ran ] || { touch ran; exit 1; }").with(Keys.READY_PATH, Optional.of("/up")))) {
            app.reply(200);
            app.reply(503);
            app.reply(503);
            assertThat(dir.resolve("ran")).exists();
            assertThat(web().ready()).isZero();

            app.reply(200);
            ready();
        }
    }

    @Test
    void itDoesNotRunBeforeThePortIsOpen() throws IOException {
        start(checkedBy("touch ran"));
        await().during(Duration.ofMillis(200)).until(() -> !Files.exists(dir.resolve("ran")));

        try (FakeApp app = new FakeApp(port())) {
            app.reply("");
            ready();
        }
    }

    @Test
    void oneThatIsNotFoundIsAnObstacleAtOnce() throws IOException {
        try (FakeApp app = startWithFakeApp(checkedBy("no-such-program -q"))) {
            app.reply("");

            assertThat(obstacle())
                    .startsWith("cannot start: ready-command exits with code 127: ")
                    .contains("no-such-program");
        }
    }

    @Test
    void aCorrectionEndsTheRunThatHangs() throws IOException {
        try (FakeApp app = startWithFakeApp(checkedBy(HANGS))) {
            app.reply("");
            long check = pid("check");
            List<String> starting = ids(web());

            apply(checkedBy("true"));

            assertThat(starting).containsExactly(ready().id());
            await().until(() -> !alive(check));
        }
    }

    @Test
    void itDoesNotOutliveItsInstance() throws IOException {
        try (FakeApp app = startWithFakeApp(checkedBy("trap '' TERM; " + HANGS))) {
            app.reply("");
            long check = pid("check");

            platform.close();

            assertThat(alive(check)).isFalse();
        }
    }

    @Test
    void eachRunThatIsTooSlowDoublesTheLimit() throws InterruptedException {
        List<Long> limits = new ArrayList<>();
        ReadyCommandRuns runs = new ReadyCommandRuns((command, limit) -> {
            limits.add(limit.toSeconds());
            OptionalInt code = limits.size() == 1 ? OptionalInt.of(1) : OptionalInt.empty();
            return CompletableFuture.completedFuture(new Result(code, "", ""));
        });

        for (int i = 0; i < 7; i++) {
            runs.run(sh("check").orElseThrow(), () -> true);
        }

        assertThat(limits).containsExactly(5L, 5L, 10L, 20L, 40L, 80L, 80L);
    }

    private Settings checkedBy(String command) {
        return idle().with(Keys.READY_COMMAND, sh(command));
    }
}
