package io.wakeline.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Standard output, standard error or the access log's file is a pipe that nobody reads. */
@Execution(CONCURRENT)
@Tag("slow")
class UnreadOutputIT {
    @TempDir
    Path folder;

    @Test
    void linesAreDroppedAndCountedAndWakesMetricsAndSigtermGoOn() throws Exception {
        ScriptedAppControl script = new ScriptedAppControl(folder);
        List<String> noisy = new ArrayList<>(List.of("sh", "-c", "seq 40000; exec \"$@\"", "sh"));
        noisy.addAll(script.command("noisy"));
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {noisy: {hosts: noisy.test, command: %s}, quiet: {hosts: quiet.test, command: %s}}"
                        .formatted(new JsonArray(noisy), new JsonArray(script.command("quiet"))));
        Process process = Invocation.wakeline(folder, "run", "--access-log")
                .onFreePorts()
                .withPipedOutput()
                .spawn();
        try {
            BufferedReader output = process.inputReader();
            int port = announcedPort(output);
            Admin admin = new Admin(announcedPort(output));

            assertThat(get(port, "noisy.test").statusAndOutcome()).isEqualTo("200");
            assertThat(get(port, "quiet.test").statusAndOutcome()).isEqualTo("200");
            assertThat(admin.get("/metrics").body()).containsPattern("\nwakeline_log_dropped_total [1-9]");

            process.toHandle().destroy(); // Process.destroy would close the pipe.
            assertThat(process.waitFor(Waits.LIMIT.toSeconds(), SECONDS)).isTrue();
            assertThat(process.exitValue()).isZero();
            assertThat(script.alive()).isEmpty();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void anAccessLogThatIsANamedPipeNeedsNoReaderForTheStart() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Files.writeString(folder.resolve("wakeline.yaml"), "apps: {}");
        try (Wakeline wakeline = new Wakeline(
                Invocation.wakeline(folder, "run", "--access-log", "pipe").onFreePorts())) {
            assertThat(wakeline.get("none.test", "/early").status()).isEqualTo(404);

            try (BufferedReader late = Files.newBufferedReader(pipe)) {
                assertThat(late.readLine()).contains("path=/early");
            }
        }
    }

    private static Message get(int port, String host) {
        return new Client(port).request("GET /x", host).finish();
    }

    private static int announcedPort(BufferedReader output) throws IOException {
        String line = output.readLine();
        assertThat(line).contains(" on http://");
        return Integer.parseInt(line.substring(line.lastIndexOf(':') + 1));
    }
}
