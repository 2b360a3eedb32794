package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** The h2spec conformance suite, against an app that starts asleep. */
@Execution(CONCURRENT)
@EnabledOnOs(
        value = {OS.LINUX, OS.MAC},
        architectures = {"amd64", "x86_64"},
        disabledReason = "h2spec is a native binary")
@Tag("slow")
class H2specIT {
    /** All but 5.1/6, 5.1/12 and 5.1.1/2, which docs/requests.md explains. h2spec can only be told what to run. */
    private static final String CASES = "generic hpack http2/3 http2/4 http2/5.1/1 http2/5.1/2 http2/5.1/3 http2/5.1/4 "
            + "http2/5.1/5 http2/5.1/7 http2/5.1/8 http2/5.1/9 http2/5.1/10 http2/5.1/11 http2/5.1/13 http2/5.1.1/1 "
            + "http2/5.1.2 http2/5.3 http2/5.4 http2/5.5 http2/6 http2/7 http2/8";

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void passes(@TempDir Path folder) throws Exception {
        App app = wakeline.app("conforming", "hosts: 127.0.0.1");
        String port = String.valueOf(wakeline.running().port());
        List<String> command =
                List.of(unpack(folder), "-h", "127.0.0.1", "-p", port, "-P", "/x", "-o", "10", "--strict");

        String report = new Invocation(folder, command)
                .with(List.of(CASES.split(" ")))
                .run()
                .out();

        assertThat(report).contains("143 tests, 143 passed, 0 skipped, 0 failed");
        app.awaitCounts(0, 0);
    }

    private static String unpack(Path folder) throws IOException, InterruptedException {
        String name = "/h2spec/2.2.0/h2spec_" + (OS.MAC.isCurrentOs() ? "darwin" : "linux") + "_amd64.tar.gz";
        try (InputStream archive = H2specIT.class.getResourceAsStream(name)) {
            Files.copy(archive, folder.resolve("h2spec.tar.gz"));
        }
        assertThat(new Invocation(folder, List.of("tar", "xzf", "h2spec.tar.gz"))
                        .run()
                        .exit())
                .isZero();
        return folder.resolve("h2spec").toString();
    }
}
