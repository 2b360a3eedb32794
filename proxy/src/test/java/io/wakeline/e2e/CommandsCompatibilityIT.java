package io.wakeline.e2e;

import static io.wakeline.e2e.Build.CURRENT;
import static io.wakeline.e2e.Build.RELEASED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The released commands keep their flags, the flags' defaults, and their exit statuses. */
@Tag("programs")
@Execution(CONCURRENT)
class CommandsCompatibilityIT {
    /** A flag's names, then {@code =} if it needs a value or {@code [=} if it may have one, then its description. */
    private static final Pattern FLAG =
            Pattern.compile("(?m)^ {2,6}(?:(-\\w), )?(--[\\w-]+(?:\\[?=)?)(.*(?:\\n {8,}.*)*)");

    /** After {@code default:} comes prose, which may be reworded. */
    private static final Pattern DEFAULT = Pattern.compile("\\(default ([^)]+)\\)");

    @TempDir
    static Path folder;

    static List<String> releasedCommands() throws Exception {
        String listed = RELEASED.output(folder, "--help").split("\nCommands:\n", 2)[1];
        List<String> commands = Pattern.compile("(?m)^ {2}([a-z-]+) ")
                .matcher(listed)
                .results()
                .map(found -> found.group(1))
                .toList();
        assertThat(commands).contains("run", "make-secret");
        return commands;
    }

    @ParameterizedTest
    @MethodSource("releasedCommands")
    void aCommandKeepsItsFlags(String command) throws Exception {
        assertFlagsKept(command, "--help");
    }

    @Test
    void soDoesWakelineItself() throws Exception {
        assertFlagsKept("--help");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--version",
                "completion",
                "no-such-command",
                "run --no-such-flag",
                "run missing.yaml",
                "check bad.yaml",
                "import missing.yaml",
                "simulate missing.log"
            })
    void aCallKeepsItsExitStatus(String call, @TempDir Path own) throws Exception {
        Files.writeString(own.resolve("bad.yaml"), "apps: {api: {command: serve, timeout: soon}}");
        String[] args = call.split(" ");

        assertThat(CURRENT.wakeline(own, args).run().exit())
                .isEqualTo(RELEASED.wakeline(own, args).run().exit());
    }

    private static void assertFlagsKept(String... help) throws Exception {
        String usage = CURRENT.output(folder, help);
        Map<String, List<String>> released = flags(RELEASED.output(folder, help));

        // The help of a command that does not exist is Wakeline's own.
        assertThat(usage).startsWith("Usage: wakeline " + (help.length > 1 ? help[0] + " " : "["));
        assertThat(released).containsKeys("-h", "--help");
        Map<String, List<String>> current = flags(usage);
        assertThat(current.keySet()).containsAll(released.keySet());
        released.forEach((flag, defaults) -> assertThat(defaults).as(flag).isSubsetOf(current.get(flag)));
    }

    /** Each flag, with its default if the help gives one as a value. */
    private static Map<String, List<String>> flags(String help) {
        Map<String, List<String>> flags = new TreeMap<>();
        for (Matcher flag = FLAG.matcher(help); flag.find(); ) {
            List<String> defaults = new ArrayList<>();
            // A line may be broken inside a value.
            DEFAULT.matcher(flag.group(3).replaceAll("\\s+", " "))
                    .results()
                    .forEach(found -> defaults.add(found.group(1).replace(" ", "")));
            flags.put(flag.group(2), defaults);
            if (flag.group(1) != null) {
                flags.put(flag.group(1), defaults);
            }
        }
        return flags;
    }
}
