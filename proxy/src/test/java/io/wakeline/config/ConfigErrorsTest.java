package io.wakeline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigErrorsTest {
    private static final String APP = "apps:\n  a:\n    command: x\n";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            timout: 5s            | apps.a: unknown setting 'timout'; did you mean 'timeout'?
            time\u200Bout: 5s     | apps.a: unknown setting 'time\\u200bout'; did you mean 'timeout'?
            command: y            | duplicate key 'command', first on line 3
            env: {A: 1, "A": 2}   | duplicate key 'A', first on line 4
            timeout: soon         | apps.a.timeout: 'soon' is not a duration
            timeout:              | apps.a.timeout: the value is missing
            timeout: [5s]         | apps.a.timeout: expected a single value, not a list
            hosts: {a: b}         | apps.a.hosts: expected a list, not a mapping
            hosts: [[a]]          | apps.a.hosts: line 4 has a list where text belongs
            hosts: [*.a.test]     | put quotes around a value that starts with *
            hosts: *              | put quotes around a value that starts with *
            env: &e {A: *e}       | '*e' refers to no earlier anchor
            stop-command: a: b    | unexpected ':'; check the indentation, or put quotes
            stop-command: ! x     | the tag '!' is not supported
            stop-command: {{ x }} | a key must be text
            <<: text              | << takes a mapping
            dir: a\u0007b         | YAML does not allow the character \\u0007
            """)
    void aMistakeInAnAppNamesItsLine(String line, String message) throws IOException {
        assertThat(refusal(APP + "    " + line + "\n")).startsWith(":4: " + message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                   | : the file is empty
            `# soon`                             | : the file is empty
            apps:                                | :1: expected 'apps:' with each app's name below it
            - a                                  | :1: expected 'apps:'
            defaults: {}                         | :1: expected 'apps:'
            apps: {}/default: {}                 | :2: unknown key 'default'; did you mean 'defaults'?
            apps: {}/timeout: 5s                 | :2: the setting 'timeout' belongs under an app or under 'defaults'
            apps: {}/defaults:/  host: a         | :3: defaults: unknown setting 'host'; did you mean 'hosts'?
            future: 1/version: 2                 | :2: version: this Wakeline reads only version 1
            apps: {}/---/apps: {}                | :3: a second YAML document starts here
            apps:/  a: {command: x}/  a: {}      | :3: duplicate key 'a', first on line 2
            apps:/  my app: {command: x}         | :2: apps: 'my app' is not an app name
            apps:/  a: run                       | :2: apps.a: expected settings
            apps:/  a:/    hosts: a              | :2: apps.a.command: every app needs a command
            apps:/\ta: {}                        | :2: a tab is not allowed here; use spaces
            apps:/  a:/    command:/    \t- x/    \t- y | :5: a tab is not allowed here; use spaces
            apps:/  a: {command: "x}/            | :3: not valid YAML: found unexpected end of stream (while scanning a quoted scalar that starts on line 2)
            apps:/  a:/    revisions:            | :3: apps.a.revisions: expected each revision's name
            apps:/  a:/    revisions: {}         | :3: apps.a.revisions: expected each revision's name
            apps:/  a:/    revisions: [v1, v2]   | :3: apps.a.revisions: expected each revision's name
            apps:/  a:/    revision: {v1: {}}    | :3: apps.a: unknown setting 'revision'; did you mean 'revisions'?
            apps:/  a:/    revisions:/      v 1: {command: x} | :4: apps.a.revisions: 'v 1' is not a revision name
            apps:/  a:/    revisions:/      v1: run | :4: apps.a.revisions.v1: expected settings
            apps:/  a:/    revisions:/      v1: {weight: 1} | :4: apps.a.revisions.v1.command: every app needs a command
            apps:/  a:/    revisions:/      v1: {wieght: 1} | :4: apps.a.revisions.v1: unknown setting 'wieght'; did you mean 'weight'?
            apps:/  a:/    revisions:/      v1: {weight: -1} | :4: apps.a.revisions.v1.weight:
            apps:/  a:/    revisions:/      v1: {}/      v1: {} | :5: duplicate key 'v1', first on line 4
            apps:/  a:/    revisions:/      v1: {revisions: {}} | :4: apps.a.revisions.v1: 'revisions' belongs directly under an app
            apps: {}/defaults:/  revisions: {}   | :3: defaults: 'revisions' belongs directly under an app
            defaults: {port: 81, command: x, weight: 1}/apps:/  a:/    revisions:/      v1:/      v2: | :6: apps.a.revisions.v2.port: two revisions with a weight cannot both listen on 81
            defaults: {port: 81, command: x}/apps:/  a:/  b: | :4: apps.b.port: 81 is the port of 'a' already
            defaults: {listen: 81, command: x}/apps:/  a:/  b: | :4: apps.b.listen: 81 is the listen port of 'a' already
            defaults: {command: x}/apps:/  a: {port: 81}/  b: {listen: ":81"} | :4: apps.b.listen: 81 is the port of 'a' already
            defaults: {command: x}/apps:/  a: {listen: ":81"}/  b: {port: 81} | :4: apps.b.port: 81 is the listen port of 'a' already
            """)
    void aMistakeInTheShapeNamesItsLine(String slashesForLineEnds, String message) throws IOException {
        assertThat(refusal(slashesForLineEnds.replace('/', '\n'))).startsWith(message);
    }

    @Test
    void whatWasPastedFromElsewhereIsNamedAtItsOwnLine() throws IOException {
        assertThat(refusal(APP + "    timeout:\u00a05s\n    port: 81\n")).startsWith(":4: there is a no-break space");
        assertThat(refusal("```yaml\n" + APP + "```\n")).startsWith(":1: remove the ``` lines");
        assertThat(refusal("// mine\n{\"apps\": {}}")).isEqualTo(":1: a comment starts with #, not //");
    }

    @Test
    void dirMustBeAFolder() throws IOException {
        assertThat(refusal(APP + "    dir: gone"))
                .isEqualTo(":4: apps.a.dir: " + folder.resolve("gone") + " does not exist");
        assertThat(refusal(APP + "    dir: wakeline.yaml")).endsWith("wakeline.yaml is not a folder");
    }

    @Test
    void aFileThatCannotBeReadSaysWhy() throws IOException {
        assertThat(refusal(folder.resolve("gone.yaml"))).isEqualTo(": no such file");
        assertThat(refusal(folder)).isEqualTo(": this is a folder, not a file");
        Path latin = Files.writeString(folder.resolve("latin.yaml"), APP + "# café\n", StandardCharsets.ISO_8859_1);
        assertThat(refusal(latin)).isEqualTo(":4: this is not UTF-8 text; save the file as UTF-8");
    }

    @Test
    void fourMebibytesAreReadAndOneByteMoreIsNot() throws Exception {
        String full = APP + "#".repeat((4 << 20) - APP.length());
        assertThat(ConfigFile.read(write(full), Settings.DEFAULTS).revisions()).hasSize(1);
        assertThat(refusal(full + "#")).isEqualTo(": the file is larger than the limit of 4 MiB");
    }

    @Test
    void fiftyLevelsAreReadAndMoreAreNot() throws Exception {
        assertThat(ConfigFile.read(write(nested(50)), Settings.DEFAULTS).revisions())
                .hasSize(1);
        assertThat(refusal(nested(51))).isEqualTo(":4: nested deeper than the limit of 50 levels");
        assertThat(refusal(nested(1_000_000))).isEqualTo(":4: nested deeper than the limit of 50 levels");
    }

    @ParameterizedTest
    @ValueSource(strings = {"[%s]", "{<<: [%s]}"})
    void aliasesThatMultiplyAreRefused(String shape) throws IOException {
        StringBuilder bomb = new StringBuilder(APP + "x-0: &a0 {k: v}\n");
        for (int i = 1; i < 30; i++) {
            String aliases = String.join(", ", Collections.nCopies(9, "*a" + (i - 1)));
            bomb.append("x-" + i + ": &a" + i + " " + shape.replace("%s", aliases) + "\n");
        }
        assertThat(refusal(bomb.toString())).matches(":\\d+: aliases expand the file past the limit of 128 MiB");
    }

    private static String nested(int levels) {
        return APP + "x-deep: " + "[".repeat(levels - 1) + "]".repeat(levels - 1);
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("wakeline.yaml"), text);
    }

    private String refusal(String text) throws IOException {
        return refusal(write(text));
    }

    /** The message after the file's name, with which its one line must start. */
    private static String refusal(Path file) {
        String message = assertThrows(ConfigException.class, () -> ConfigFile.read(file, Settings.DEFAULTS))
                .getMessage();
        assertThat(message).startsWith(file.toString()).doesNotContain("\n");
        return message.substring(file.toString().length());
    }
}
