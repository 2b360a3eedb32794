package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** The release archive, unpacked far from the checkout. */
@EnabledIfSystemProperty(named = "wakeline.archive", matches = ".+", disabledReason = "needs -Prelease")
@Execution(CONCURRENT)
@Tag("slow")
class ArchiveIT {
    @Test
    void itServesTheDemoThroughALinkAndCompletesCommands(@TempDir Path folder) throws Exception {
        Path home = Files.createDirectory(folder.resolve("my apps"));
        assertThat(new Invocation(
                                folder,
                                List.of(
                                        "tar",
                                        "-xzf",
                                        System.getProperty("wakeline.archive"),
                                        "-C",
                                        home.toString(),
                                        "--strip-components=1"))
                        .run()
                        .exit())
                .isZero();
        String link = Files.createSymbolicLink(folder.resolve("wakeline"), home.resolve("bin/wakeline"))
                .toString();
        String cache = folder.resolve("cache").toString();

        try (Wakeline demo = new Wakeline(new Invocation(folder, List.of(link, "demo"))
                .env("XDG_CACHE_HOME", cache)
                .onFreePorts())) {
            assertThat(demo.get("hello.localhost", "/").body()).startsWith("Hello from hello");
        }

        assertThat(folder.resolve("cache/wakeline"))
                .isDirectoryContaining(file ->
                        file.toString().endsWith(".jsa") && file.toFile().length() > 0);
        String complete =
                "source <(\"$0\" completion); COMP_WORDS=(wakeline run --acc); COMP_CWORD=2; COMP_LINE=\"${COMP_WORDS[*]}\"; _complete_wakeline; echo \"${COMPREPLY[@]}\"";
        assertThat(new Invocation(folder, List.of("bash", "-c", complete, link))
                        .env("XDG_CACHE_HOME", cache)
                        .run()
                        .out())
                .isEqualTo("--access-log\n");
        assertThat(home.resolve("sbom.cdx.json"))
                .content()
                .contains("netty-codec-http2")
                .doesNotContain("junit");
        assertThat(Stream.of("LICENSE", "docs/runbook.md", "deploy/wakeline.service", "deploy/wakeline.schema.json")
                        .map(home::resolve))
                .allMatch(Files::isRegularFile);
    }
}
