package io.wakeline.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigFileTest {
    private static final String CLEAN = """
            apps:
              docs:
                hosts: [docs.test, www.test]
                command: serve café 🌙
                timeout: 90s
                max-held: 20
                fail-fast: false
            """;

    @TempDir
    Path folder;

    @Test
    void readsEachAppAsOneLocalRevision() throws Exception {
        Settings expected = Settings.DEFAULTS
                .with(Keys.HOSTS, List.of("docs.test", "www.test"))
                .with(Keys.COMMAND, Optional.of(new Command.Shell("serve café 🌙")))
                .with(Keys.TIMEOUT, Duration.ofSeconds(90))
                .with(Keys.MAX_HELD, 20)
                .with(Keys.FAIL_FAST, false)
                .with(Keys.DIR, folder.toString());
        assertThat(read(CLEAN).revisions())
                .containsExactly(new Revision(RevisionId.of("local", "docs", "docs"), expected));
        assertThat(read(CLEAN).problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void encodingByteOrderMarkAndLineEndsMakeNoDifference(String encoding) throws Exception {
        Config clean = read(CLEAN);
        for (String mark : List.of("", "\uFEFF")) {
            for (String lineEnd : List.of("\n", "\r\n", "\r")) {
                Path file = Files.writeString(
                        folder.resolve("saved.yaml"), mark + CLEAN.replace("\n", lineEnd), Charset.forName(encoding));
                assertThat(ConfigFile.read(file, Settings.DEFAULTS)).isEqualTo(clean);
            }
        }
    }

    static Stream<String> spellings() {
        return Stream.of(
                CLEAN.strip(),
                CLEAN.replace("\n", "  \n\n"),
                CLEAN.replace("\n", "\t\n"),
                CLEAN.replace("\n", "\n\t\n"),
                CLEAN.replace("\n", "\t# note\n"),
                CLEAN.replace(": ", ":\t"),
                "# mine\n" + CLEAN.replace("\n", " # note: x\n"),
                "%YAML 1.1\n---\n" + CLEAN + "...\n",
                "---\n" + CLEAN + "---\n",
                "version: '1'\ndefaults:\n" + CLEAN,
                CLEAN.replace("20", "\"20\"").replace("false", "'false'").replace("90s", "' 90 '"),
                CLEAN.replace("20", "!!int 20"),
                CLEAN.replace("false", "False").replace("90s", "1M30S").replace("docs.test", "Docs.TEST"),
                CLEAN.replace("false", "no"),
                CLEAN.replace("[docs.test, www.test]", "docs.test, www.test"),
                CLEAN.replace("[docs.test, www.test]", "\n    - docs.test\n    - www.test"),
                CLEAN.replace("serve café", ">-\n      serve\n      café"),
                "x-limit: &limit 20\n" + CLEAN.replace("max-held: 20", "max-held: *limit"),
                "x-a: &a {timeout: 90s, max-held: 1}\nx-b: &b {timeout: 1s}\n" + CLEAN.replace("    timeout: 90s\n", "")
                        + "    <<: [*a, *b]\n",
                """
                {"apps":{"docs":{"hosts":["docs.test","www.test"],"command":"serve caf\\u00e9 \\ud83c\\udf19",
                 "timeout":90,"max-held":20,"fail-fast":false}}}""",
                """
                {
                \t"apps": {
                \t\t"docs": {"hosts": "docs.test,www.test", "command": "serve café 🌙",
                \t\t\t"timeout": 90, "max-held": 20, "fail-fast": false}
                \t}
                }""");
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void anotherSpellingReadsTheSame(String text) throws Exception {
        assertThat(read(text)).isEqualTo(read(CLEAN));
    }

    @Test
    void whatAProcessIsGivenStaysAsWritten() throws Exception {
        Settings settings = only(read("apps: {a: {command: [true, 010, ~], env: {V: 1.10, C: NO, E: , T: \"a\tb\"}}}"));
        assertThat(settings.get(Keys.COMMAND)).contains(new Command.Words(List.of("true", "010", "~")));
        assertThat(settings.get(Keys.ENV)).isEqualTo(Map.of("V", "1.10", "C", "NO", "E", "", "T", "a\tb"));
    }

    @Test
    void aTabInAValueIsKeptBesideTabsThatOnlySeparate() throws Exception {
        Settings settings =
                only(read("apps:\t\n  a:\n    env:\t{A: '🌙\t',\tB: b\tc}\t\n    command: |\n      x\n      \ty\t\n"));
        assertThat(settings.get(Keys.ENV)).isEqualTo(Map.of("A", "🌙\t", "B", "b\tc"));
        assertThat(settings.get(Keys.COMMAND)).contains(new Command.Shell("x\n\ty\t\n"));
    }

    @Test
    void theManualsExampleIsValid() throws Exception {
        String example =
                Files.readString(Path.of("..", "docs", "configuration.md")).split("```(yaml)?", -1)[1];
        Config config = read(example);
        assertThat(config.revisions()).hasSize(2);
        assertThat(config.problems()).isEmpty();
    }

    @Test
    void anAppWinsOverSetAndSetOverTheDefaults() throws Exception {
        Settings settings = only(read("""
                apps:
                  a: {command: x, timeout: 1s, max-duration: off, env: {B: 2}}
                defaults: {timeout: 3s, idle-timeout: 3s, sleep-after: 3s, max-duration: 3s, env: {A: 1}}
                """, "timeout=2s", "idle-timeout=2s"));
        assertThat(settings.get(Keys.TIMEOUT)).hasSeconds(1);
        assertThat(settings.get(Keys.IDLE_TIMEOUT).orElseThrow()).hasSeconds(2);
        assertThat(settings.get(Keys.SLEEP_AFTER).time()).hasSeconds(3);
        assertThat(settings.get(Keys.STOP_TIMEOUT)).hasSeconds(30);
        assertThat(settings.get(Keys.MAX_DURATION)).isEmpty();
        assertThat(settings.get(Keys.ENV)).isEqualTo(Map.of("B", "2"));
    }

    @Test
    void dirStartsAtTheFilesFolderOrAtHome() throws Exception {
        Path site = Files.createDirectory(folder.resolve("my site"));
        assertThat(only(read("apps: {a: {command: x, dir: ./my site/}}")).get(Keys.DIR))
                .isEqualTo(site.toString());
        assertThat(only(read("apps: {a: {command: x, dir: ~/}}")).get(Keys.DIR))
                .isEqualTo(System.getProperty("user.home"));
    }

    @Test
    void aNoBreakSpaceInACommandGetsAWarning() throws Exception {
        assertThat(read(CLEAN.replace("serve ", "serve\u00a0")).problems())
                .containsExactly(
                        new Problem("local/docs", "its command has a no-break space, which does not separate words"));
    }

    @Test
    void noAppsIsValidWhenSaidOutright() throws Exception {
        assertThat(read("apps: {}").revisions()).isEmpty();
    }

    @Test
    void aThousandAppsMayShareATemplate() throws Exception {
        String apps = IntStream.range(0, 1000)
                .mapToObj(i -> "  app" + i + ": {<<: *common, hosts: " + i + ".test}\n")
                .collect(Collectors.joining());
        assertThat(read("x-common: &common {command: x}\napps:\n" + apps).revisions())
                .hasSize(1000);
    }

    @Test
    void theReportShowsValuesDefaultsAndWarnings() throws Exception {
        String report = ConfigSummary.render(read("""
                apps:
                  a: {hosts: a.test, command: "one\\ntwo\\e[2J", timeout: 90}
                  b: {hosts: a.test, command: x}
                  c: {command: x}
                """));
        assertThat(report.replaceAll(" +", " ").lines())
                .containsSubsequence(
                        "local/a", " timeout 1m30s", " command one\\ntwo\\u001b[2J", "local/b", " timeout 5m (default)")
                .endsWith(
                        "warning: local/c: it has no hosts and no app needs it, so no request can reach it",
                        "warning: local/b: the route a.test/ belongs to local/a, which claimed it first",
                        "3 apps, 2 warnings");
    }

    private Config read(String text, String... set) throws IOException, ConfigException {
        return ConfigFile.read(
                Files.writeString(folder.resolve("wakeline.yaml"), text),
                SetOverrides.parse(List.of(set), Keys::named));
    }

    private static Settings only(Config config) {
        assertThat(config.revisions()).hasSize(1);
        return config.revisions().get(0).settings();
    }
}
