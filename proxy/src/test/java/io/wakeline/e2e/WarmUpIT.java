package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class WarmUpIT {
    @TempDir
    Path folder;

    @Test
    void theRequestPathIsCompiledWithNoTraceOfARequest() throws Exception {
        Files.writeString(folder.resolve("wakeline.yaml"), "apps: {app: {hosts: '*', command: 'true'}}");
        Path compiled = folder.resolve("compiled.log");
        Invocation run = Invocation.wakeline(folder, "run", "--warm-up", "5m", "--access-log", "access.log")
                .onFreePorts()
                .withJvmFlags("-Xlog:jit+compilation=debug:file=" + compiled);
        try (Wakeline wakeline = new Wakeline(run)) {
            await().until(() -> Files.readString(compiled).contains("io.wakeline.exchange.Exchange::"));

            assertThat(wakeline.admin().status("revisions"))
                    .singleElement()
                    .extracting(app -> app.getString("state"))
                    .isEqualTo("asleep");
            assertThat(wakeline.admin().get("/metrics").body()).doesNotContain("wakeline_requests_total", "warm-up");
            assertThat(wakeline.terminate()).isZero();
            assertThat(wakeline.log()).doesNotContain("WARN");
        }
        assertThat(folder.resolve("access.log")).isEmptyFile();
    }
}
