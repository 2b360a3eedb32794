package io.wakeline.config;

import io.wakeline.app.Revision;
import io.wakeline.problem.PrintableText;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What {@code wakeline check} prints. */
public final class ConfigSummary {
    private ConfigSummary() {}

    /** Every app's settings in force, then the problems. Each line ends with a line feed. */
    public static String render(Config config) {
        List<String> lines = new ArrayList<>();
        for (Revision revision : config.revisions()) {
            lines.add(revision.id().toString());
            Settings printable = MergedEnv.unmerge(revision.settings());
            lines.addAll(settings(Keys.local(), printable, printable::has));
            lines.add("");
        }
        List<Problem> problems = config.problems();
        problems.forEach(problem -> lines.add("warning: " + problem));
        long apps = config.revisions().stream()
                .map(one -> one.id().app())
                .distinct()
                .count();
        lines.add(count(apps, "app") + ", " + count(problems.size(), "warning"));
        return text(lines);
    }

    /** A line for each key, marked as a default unless it was {@code written}. */
    public static List<String> settings(List<Setting<?>> keys, Settings settings, Predicate<Setting<?>> written) {
        int width = keys.stream().mapToInt(key -> key.name().length()).max().orElseThrow() + 2;
        Settings inForce = settings.get(Keys.PROTOCOL) == Protocol.TCP ? settings.over(Keys.TCP_DEFAULTS) : settings;
        return keys.stream()
                .map(key -> "  " + key + " ".repeat(width - key.name().length()) + key.showIn(inForce)
                        + (written.test(key) ? "" : "  (default)"))
                .toList();
    }

    public static String text(List<String> lines) {
        return lines.stream().map(line -> PrintableText.of(line) + "\n").collect(Collectors.joining());
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
