package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.StopSignal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Half the fixture's stop-timeout is longer than any wait, so a signal that gets lost fails the test. */
@EnabledOnOs(OS.LINUX)
class StopSignalTest extends ProcessFixture {
    /**
     * Writes a server that takes a moment to stop, and leaves its worker running. Run by {@code ./server}, a shell
     * under another name, it passes for a program that is no wrapper.
     */
    static void writeServer(Path dir) throws IOException {
        // Copied by this JVM, the file could still be open for writing in a child that another thread has forked.
        new ProcessBuilder("cp", Executables.SHELL, "server")
                .directory(dir.toFile())
                .start()
                .onExit()
                .join();
        Files.writeString(dir.resolve("script"), """
                exec >>log 2>/dev/null
                for signal in TERM INT QUIT USR1; do
                  trap "echo server $signal; sleep 0.1; echo server done; exit" $signal
                done
                (trap 'echo worker TERM; exit' TERM; sleep 300 & echo >up; wait) &
                wait
                """);
    }

    static String inOrder(String signal) {
        return "server " + signal + "\nserver done\nworker TERM";
    }

    @BeforeEach
    void writeServer() throws IOException {
        writeServer(dir);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            TERM | ./server script
            INT  | ./server script
            QUIT | cd . && ./server script
            INT  | sh -c './server script; echo next >>log'
            TERM | trap 'echo cleaning' TERM; ./server script
            USR1 | trap 'echo leaving; exit' USR1; ./server script & wait
            TERM | trap 'kill $!; wait' TERM; ./server script & wait
            TERM | trap '' TERM; env --default-signal ./server script
            INT  | cp server npm; PATH=.:$PATH exec npm -c 'sh -c "./server script"'
            TERM | . ./script
            """)
    void theServerGetsTheSignalFirstAndItsWorkerSigtermAfterIt(StopSignal signal, String command) throws IOException {
        assertThat(logOfStop(running(sh(command)).with(Keys.STOP_SIGNAL, signal)))
                .isEqualTo(inOrder(signal.name()));
    }

    @Test
    void aProgramThatIgnoresTheSignalGetsSigterm() throws IOException {
        // A shell starts its background jobs with INT ignored.
        Settings settings = running(sh("./server script & wait")).with(Keys.STOP_SIGNAL, StopSignal.INT);

        assertThat(logOfStop(settings)).isEqualTo(inOrder("TERM"));
    }

    @Test
    @Tag("slow")
    void aWrapperThatSwallowsTheSignalCostsHalfTheTimeout() throws IOException {
        Settings settings = running(words(
                        "./server",
                        "-c",
                        "trap : TERM; sh -c 'trap \"echo TERM >log; exit\" TERM; sleep 300 & echo >up; wait'"))
                .with(Keys.STOP_TIMEOUT, Duration.ofSeconds(1));

        assertThat(logOfStop(settings)).isEqualTo("TERM");
    }

    @Test
    void theSignalFollowsAStopCommandThatFails() throws IOException {
        Settings settings = running(words("./server", "script"))
                .with(Keys.STOP_SIGNAL, StopSignal.QUIT)
                .with(Keys.STOP_COMMAND, sh("false"));

        assertThat(logOfStop(settings)).isEqualTo(inOrder("QUIT"));
    }

    @Test
    void aNewSignalAppliesToTheRunningInstance() throws IOException {
        Settings settings = running(words("./server", "script"));
        start(settings);
        written("up");

        apply(settings.with(Keys.STOP_SIGNAL, StopSignal.INT));
        resize(0);
        untilEmpty();

        assertThat(written("log")).isEqualTo(inOrder("INT"));
    }

    private String logOfStop(Settings settings) throws IOException {
        start(settings);
        written("up");
        resize(0);
        untilEmpty();
        return written("log");
    }
}
