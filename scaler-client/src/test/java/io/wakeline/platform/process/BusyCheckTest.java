package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.BusyAnswer;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BusyCheckTest extends ProcessFixture {
    @Test
    void theExitCodeIsTheAnswerAndWithAPathBothMustSayIdle() throws IOException {
        try (FakeApp app = startWithFakeApp(idle())) {
            app.reply(200);
            ready();

            assertThat(check(withCommand("exit 1")).join()).isEqualTo(BusyAnswer.IDLE);
            assertThat(check(withCommand("echo on $PORT")).join())
                    .isEqualTo(BusyAnswer.busy("busy-command exits with code 0: on " + port()));
            assertThat(check(withCommand("exit 2")).join())
                    .isEqualTo(BusyAnswer.unknown("busy-command exits with code 2"));

            assertThat(both(app, "exit 1", 204)).isEqualTo(BusyAnswer.State.IDLE);
            assertThat(both(app, "exit 0", 204)).isEqualTo(BusyAnswer.State.BUSY);
            assertThat(both(app, "exit 1", 404)).isEqualTo(BusyAnswer.State.UNKNOWN);
        }
    }

    @Test
    void anInstanceThatWasNeverReadyIsNotAsked() {
        start(withCommand("true"));

        assertThat(check(withCommand("true")).join()).isEqualTo(BusyAnswer.IDLE);
    }

    private BusyAnswer.State both(FakeApp app, String command, int status) throws IOException {
        CompletableFuture<BusyAnswer> answer = check(withCommand(command).with(Keys.BUSY_PATH, Optional.of("/jobs")));
        assertThat(app.reply(status)).startsWith("GET /jobs ");
        return answer.join().state();
    }

    private Settings withCommand(String command) {
        return idle().with(Keys.BUSY_COMMAND, sh(command));
    }

    private CompletableFuture<BusyAnswer> check(Settings settings) {
        apply(settings);
        return platform.checkBusy(WEB, web().instances().get(0).id()).toCompletableFuture();
    }
}
