package io.wakeline.e2e;

import static io.wakeline.e2e.Build.CURRENT;
import static io.wakeline.e2e.Build.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A file that the release accepts gives the same settings in force, the defaults included. */
@Tag("programs")
@Execution(CONCURRENT)
class SettingsCompatibilityIT {
    private record InForce(String object, String key, String value) {
        boolean isDefault() {
            return value.endsWith("(default)");
        }
    }

    private static final Path SAMPLES =
            Path.of("src/test/resources/compatibility").toAbsolutePath();
    private static final Path CONFIG = SAMPLES.resolve("wakeline.yaml");
    private static final Path MANIFESTS = SAMPLES.resolve("manifests.yaml");

    @TempDir
    Path folder;

    static Stream<Path> files() throws IOException {
        return Stream.concat(Stream.of(CONFIG, MANIFESTS), ExamplesIT.examplesIn(Build.released("deploy/examples")));
    }

    @ParameterizedTest
    @MethodSource("files")
    void aFileMeansWhatItDid(Path file) throws Exception {
        assertSameSettings(file.toString());
    }

    @Test
    void setStillComesBetweenAnAppAndTheDefaults() throws Exception {
        assertSameSettings(CONFIG.toString(), "--set", "timeout=7s", "--set=env=A=1", "--set=env=B=2");
    }

    @Test
    void theSamplesSetEveryReleasedKey() throws Exception {
        List<String> documented = Pattern.compile("(?m)^\\| `([a-z-]+)` \\|")
                .matcher(Files.readString(Build.released("docs/settings.md")))
                .results()
                .map(row -> row.group(1))
                .toList();

        assertThat(Stream.of(check(RELEASED, CONFIG.toString()), check(RELEASED, MANIFESTS.toString()))
                        .flatMap(List::stream)
                        .filter(setting -> !setting.isDefault())
                        .map(InForce::key))
                .hasSameElementsAs(documented);
    }

    private void assertSameSettings(String... args) throws Exception {
        List<InForce> released = check(RELEASED, args);

        assertThat(released).isNotEmpty();
        assertThat(released).isSubsetOf(check(CURRENT, args));
    }

    private List<InForce> check(Build build, String... args) throws Exception {
        String[] call = Stream.concat(Stream.of("check"), Stream.of(args)).toArray(String[]::new);
        List<InForce> settings = new ArrayList<>();
        String object = "";
        for (String line : build.output(folder, call).lines().toList()) {
            if (line.startsWith("  ")) {
                String[] keyAndValue = line.strip().split(" +", 2);
                settings.add(new InForce(object, keyAndValue[0], keyAndValue[1]));
            } else {
                object = line;
            }
        }
        return settings;
    }
}
