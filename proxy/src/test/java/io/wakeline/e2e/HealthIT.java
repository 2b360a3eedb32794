package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** A Wakeline that cannot work says so or exits, and takes its apps with it. */
@Execution(CONCURRENT)
@Tag("slow")
class HealthIT {
    @TempDir
    Path folder;

    private ScriptedAppControl script;
    private Wakeline wakeline;

    /** These processes end badly on purpose, which {@link Wakeline#close} would take for a failure. */
    @AfterEach
    void leaveNothing() {
        if (wakeline != null) {
            wakeline.process().destroyForcibly();
            script.alive().forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
        }
    }

    @Test
    void aStuckControlThreadFailsTheHealthCheckAndStillGivesMetricsAndEndsOnSigterm() throws Exception {
        startAwake();
        assertThat(wakeline.admin().get("/healthz").status()).isEqualTo(200);

        Files.createFile(folder.resolve("stuck"));
        declare("1s");

        // The scaler, which runs on that thread, may be named one check earlier.
        await().until(() -> wakeline.admin().get("/healthz").body().contains("control thread"));
        assertThat(wakeline.admin().get("/healthz").status()).isEqualTo(503);
        assertThat(wakeline.admin().get("/metrics").body()).containsPattern("\nwakeline_problems [1-9]");
        Client neverWoken = wakeline.connect().request("GET /x", "web.test");
        try (neverWoken) {
            await().until(() ->
                    wakeline.admin().samples("wakeline_requests_held").contains(1.0));
            assertThat(wakeline.terminate()).isEqualTo(1);
        }
        await().until(() -> script.alive().isEmpty());
    }

    @Test
    void aFullHeapEndsItAndItsApps() throws Exception {
        startAwake("-Xmx48m");

        Files.createFile(folder.resolve("heap"));

        expectOutOfMemory();
    }

    @Test
    void fullDirectMemoryEndsItAndItsApps() throws Exception {
        startAwake("-XX:MaxDirectMemorySize=16m");

        Files.createFile(folder.resolve("direct"));

        expectOutOfMemory();
    }

    @Test
    void runningOutOfMemoryWhileAnAppIsStoppedDoesNotLeaveItRunning() throws Exception {
        startAwake();

        Files.createFile(folder.resolve("error-in-stop"));
        declare("1s");

        await().until(() -> wakeline.log().contains("OutOfMemoryError")
                || !wakeline.process().isAlive());
        wakeline.process().destroyForcibly();
        await().until(() -> script.alive().isEmpty());
    }

    private void expectOutOfMemory() throws Exception {
        assertThat(wakeline.awaitExit()).isEqualTo(3);
        assertThat(wakeline.log()).contains("Out of memory");
        await().until(() -> script.alive().isEmpty());
    }

    private void startAwake(String... jvmFlags) throws IOException {
        script = new ScriptedAppControl(folder);
        declare("5m");
        Invocation invocation = Invocation.wakelineThrough(FaultyMain.class, folder)
                .withJvmFlags(jvmFlags)
                .with(List.of("run", "--drain-timeout", "1s"))
                .onFreePorts();
        wakeline = new Wakeline(invocation);
        assertThat(wakeline.get("web.test", "/x").statusAndOutcome()).isEqualTo("200");
    }

    private void declare(String sleepAfter) throws IOException {
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {web: {hosts: web.test, sleep-after: %s, command: %s}}"
                        .formatted(sleepAfter, new JsonArray(script.command("v1"))));
    }
}
