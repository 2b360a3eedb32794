package io.wakeline.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class EnvFileTest {
    private static final String ONE_APP = "apps: {a: {command: x, env-file: .env}}";

    @TempDir
    Path folder;

    static Stream<Arguments> values() {
        return Stream.of(
                arguments("A=b", "b"),
                arguments("\n  # one\n\texport  A = b c \t# two\n\n", "b c"),
                arguments("\u00a0A=b\u00a0", "b"),
                arguments("A=first\n\ufeffA=last", "last"),
                arguments("A=", ""),
                arguments("A= # nothing", ""),
                arguments("A=#fff", "#fff"),
                arguments("A=a=b#c==", "a=b#c=="),
                arguments("A=it's {\"a\": 1}", "it's {\"a\": 1}"),
                arguments("A=$HOME ${B} $(c) C:\\new", "$HOME ${B} $(c) C:\\new"),
                arguments("A=' $B # \"\\n\\' # comment", " $B # \"\\n\\"),
                arguments("A=\"\\n\\r\\t\\\"\\$B\\d'\\\\\"#comment", "\n\r\t\"$B\\d'\\"),
                arguments("A=\"one\n\n# two\nB=three\"", "one\n\n# two\nB=three"),
                arguments("PORT=1\nA=''", ""));
    }

    @ParameterizedTest
    @MethodSource("values")
    void readsAValue(String text, String value) throws Exception {
        write(text);

        assertThat(env(read(ONE_APP), 0)).isEqualTo(Map.of("A", value));
    }

    @Test
    void exportMayBeANameAndAFileMayBeEmpty() throws Exception {
        write("export = 1\nexported=2");
        assertThat(env(read(ONE_APP), 0)).isEqualTo(Map.of("export", "1", "exported", "2"));
        write("");
        assertThat(env(read(ONE_APP), 0)).isEmpty();
    }

    @Test
    void encodingsAndLineEndsChangeNothing() throws Exception {
        for (Charset charset : List.of(UTF_8, UTF_16LE, UTF_16BE)) {
            for (String text : List.of("A=é\nB='1\n2'\n", "\ufeffA=é\r\nB='1\r\n2'\r\n", "A=é\rB='1\r2'")) {
                Files.writeString(folder.resolve(".env"), text, charset);

                assertThat(env(read(ONE_APP), 0)).isEqualTo(Map.of("A", "é", "B", "1\n2"));
            }
        }
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments("secret", "expected NAME=value"),
                arguments("A: secret", "expected NAME=value"),
                arguments("export secret", "expected NAME=value"),
                arguments("my secret=1", "what comes before '=' is not a variable name"),
                arguments("=secret", "what comes before '=' is not a variable name"),
                arguments("A=\"secret\nB=1\\", "the value's quote is never closed"),
                arguments("A='secret\nB='secret'", "the value's quote is closed only in the middle of line 4"),
                arguments("A='it's secret'", "text follows the closing quote"),
                arguments("A=`secret`", "the value starts with a backtick or a curly quote"),
                arguments("A=secret\0", "a process cannot be given a NUL character"),
                arguments("A=secrét", "this is not UTF-8 text"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeIsNamedWithItsLineAndNotQuoted(String text, String cause) throws Exception {
        Path file = Files.writeString(folder.resolve(".env"), "KEY='1\n2'\n" + text, ISO_8859_1);

        assertThatThrownBy(() -> read(ONE_APP))
                .hasMessageContaining("wakeline.yaml:1: apps.a.env-file: " + file + ":3: " + cause)
                .hasMessageNotContaining("secr");
    }

    @Test
    void aFileMustExistAndFitTheLimit() throws Exception {
        assertThatThrownBy(() -> read(ONE_APP)).hasMessageEndingWith(".env: no such file");
        String value = "x".repeat((EnvFile.MOST_KIBIBYTES << 10) - 2);
        write("A=" + value);
        assertThat(env(read(ONE_APP), 0)).containsEntry("A", value);
        for (String tooLarge : List.of("AB=" + value, value.repeat(17))) {
            write(tooLarge);
            assertThatThrownBy(() -> read(ONE_APP)).hasMessageEndingWith("larger than the limit of 64 KiB");
        }
    }

    @Test
    void aSharedFileCountsTowardsTheTotalOnceForEachRevision() throws Exception {
        write("A=" + "x".repeat((EnvFile.MOST_KIBIBYTES << 10) - 3) + "\n");
        String full = IntStream.range(0, 1024)
                .mapToObj(i -> "  a" + i + ":\n")
                .collect(Collectors.joining("", "defaults: {command: x, env-file: .env}\napps:\n", ""));

        assertThatThrownBy(() -> read(full + "  last:\n"))
                .hasMessageContaining("apps.last.env-file: ")
                .hasMessageEndingWith("larger than the limit of 64 MiB");
    }

    @Test
    void envWinsWhereverItIsSetAndAnAppMayHaveAnotherFileOrNone() throws Exception {
        write("A=file\nB=file");
        Files.writeString(folder.resolve("other.env"), "A=other\nC=other");

        Config config = read("""
                defaults: {command: x, env-file: .env, env: {A: default}}
                apps: {a: {}, b: {env: {B: own}}, c: {env-file: other.env, dir: /}, d: {env-file: none}}
                """);

        assertThat(env(config, 0)).isEqualTo(Map.of("A", "default", "B", "file"));
        assertThat(env(config, 1)).isEqualTo(Map.of("A", "file", "B", "own"));
        assertThat(env(config, 2)).isEqualTo(Map.of("A", "default", "C", "other"));
        assertThat(env(config, 3)).isEqualTo(Map.of("A", "default"));
    }

    @Test
    void anEditCountsAsTheOwnOfOnlyThoseAppsThatNameTheFile() throws Exception {
        String text = "defaults: {command: x, env-file: .env}\napps: {a: {env: {B: 1}}, b: {env-file: .env}}";
        write("A=1");
        Config before = read(text);
        write("A=2");
        Config after = read(text);

        assertThat(after.revisions()).doesNotContainAnyElementsOf(before.revisions());
        assertThat(after.own().keySet())
                .filteredOn(id -> !after.own()
                        .get(id)
                        .get(Keys.ENV)
                        .equals(before.own().get(id).get(Keys.ENV)))
                .extracting(id -> id.name())
                .containsExactly("b");
    }

    @Test
    void appsThatShareAFileShareOneReadingOfIt() throws Exception {
        write("A=large");

        Config config =
                read("defaults: {command: x, env-file: .env}\napps: {a: {}, b: {env: {B: 1}, env-file: ./.env}}");

        assertThat(env(config, 1).get("A"))
                .isEqualTo("large")
                .isSameAs(env(config, 0).get("A"));
    }

    @Test
    void theSummaryNamesTheFileAndShowsOnlyWhatTheConfigSets() throws Exception {
        Path file = write("TOKEN=secret");

        String summary = ConfigSummary.render(
                read("defaults: {command: x, env-file: .env}\napps: {a: {}, b: {env: {LEVEL: debug}}}"));

        assertThat(summary).contains(file.toString(), "LEVEL=debug").doesNotContain("secret");
    }

    @Test
    void withNoConfigFileThePathIsRelativeToTheWorkingFolder() throws Exception {
        Path relative = Path.of("").toAbsolutePath().relativize(write("A=file\nB=file"));

        assertThat(set("env-file=" + relative, "env=B=flag").get(Keys.ENV)).isEqualTo(Map.of("A", "file", "B", "flag"));
        assertThatThrownBy(() -> set("env-file=~/wakeline-missing.env"))
                .hasMessage("--set env-file: " + Path.of(System.getProperty("user.home"), "wakeline-missing.env")
                        + ": no such file");
    }

    private static Settings set(String... values) throws ConfigException {
        return SetOverrides.withEnvFile(SetOverrides.parse(List.of(values), Keys::named));
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve(".env"), text);
    }

    private Config read(String text) throws ConfigException {
        return ConfigFile.parse(folder.resolve("wakeline.yaml"), text, Settings.DEFAULTS);
    }

    private static Map<String, String> env(Config config, int revision) {
        return config.revisions().get(revision).settings().get(Keys.ENV);
    }
}
