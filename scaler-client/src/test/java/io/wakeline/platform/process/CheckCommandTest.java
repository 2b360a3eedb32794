package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.process.CheckCommand.Result;
import io.wakeline.settings.value.Command;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class CheckCommandTest extends ProcessFixture {
    private static final Duration LONG = Duration.ofMinutes(5);

    @Test
    void givesTheExitCodeAndTheLastLineAndLogsNothing() {
        Result result = check(sh("cat; echo first; echo $PORT ${APP##*.} >&2; echo ' '; exit 3"), LONG)
                .join();

        assertThat(result.exitedWith(3)).isTrue();
        assertThat(result.describe()).isEqualTo("exits with code 3: 4321 SampleApp");
        assertThat(printed).isEmpty();
    }

    @Test
    void aLongLineIsCut() {
        assertThat(check(words("printf", "%0999d", "0"), LONG).join().lastLine())
                .isEqualTo("0".repeat(200) + "...");
    }

    @Test
    void aMissingProgramIsNamed() {
        Result result = check(words("no-such-program"), LONG).join();

        assertThat(result.exitCode()).isEmpty();
        assertThat(result.describe()).isEqualTo("cannot run: the program 'no-such-program' is not on the PATH");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void whatItLeavesRunningIsKilled() throws IOException {
        assertThat(check(sh("sleep 300 & echo $! >pid"), LONG).join().exitedWith(0))
                .isTrue();

        assertThat(alive(pid("pid"))).isFalse();
    }

    @Test
    void itIsKilledAtItsLimit() throws IOException {
        Result result = check(sh("sleep 300 & echo $! >pid; echo waiting; wait"), Duration.ofMillis(300))
                .join();

        assertThat(result.exitCode()).isEmpty();
        assertThat(result.describe()).isEqualTo("does not end within 300ms: waiting");
        assertThat(alive(pid("pid"))).isFalse();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void cancellingKillsAllThatItStarted() throws IOException {
        CompletableFuture<Result> result = check(sh(family()), LONG);
        List<Long> pids = familyPids();

        result.cancel(false);

        await().until(() -> pids.stream().noneMatch(ProcessFixture::alive));
    }

    private CompletableFuture<Result> check(Optional<Command> command, Duration limit) {
        return new CheckCommand(LaunchSettings.of(idle()), 4321, new ProcessTree(), task -> new Thread(task).start())
                .start(command.orElseThrow(), limit);
    }
}
