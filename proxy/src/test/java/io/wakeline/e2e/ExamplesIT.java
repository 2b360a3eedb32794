package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("slow")
class ExamplesIT {
    static Stream<Path> examples() throws IOException {
        return examplesIn(Path.of("..", "deploy", "examples"));
    }

    static Stream<Path> examplesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files
                    .filter(file -> file.toString().endsWith(".yaml")
                            && !file.endsWith("compose.yaml")
                            && !file.endsWith("traefik.yaml"))
                    .toList()
                    .stream();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    @Execution(CONCURRENT)
    void anExamplePassesTheCheckWithNoWarning(Path example, @TempDir Path folder) throws Exception {
        Invocation.Result result = Invocation.wakeline(
                        folder, "check", example.toAbsolutePath().toString())
                .run();

        assertThat(result.err()).isEmpty();
        assertThat(result.exit()).isZero();
        assertThat(result.out()).contains(" 0 warnings");
    }
}
