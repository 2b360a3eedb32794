package io.wakeline.tools.check;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Setting;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The problems that a check has found, in the order of the files and their lines. */
final class CheckResults {
    private final Map<Path, Map<Integer, List<Problem>>> byFileAndLine = new LinkedHashMap<>();

    CheckResults(List<Path> files) {
        files.forEach(file -> byFileAndLine.put(file, new TreeMap<>()));
    }

    void mistake(Manifest about, int line, String message) {
        add(about, line, about.problem(line, message, Problem.Kind.ERROR));
    }

    void warning(Manifest about, int line, String message) {
        add(about, line, about.problem(line, message, Problem.Kind.WARNING));
    }

    /** At the line of the object's name. */
    void warning(Manifest about, String message) {
        warning(about, List.of("metadata", "name"), message);
    }

    void warning(Manifest about, List<String> field, String message) {
        warning(about, about.line(field), message);
    }

    /** Adds a problem that a running Wakeline would report too. */
    void add(Manifest about, Problem problem) {
        int line = line(about, problem.setting().orElse(""));
        add(about, line, about.problem(line, problem.message(), problem.kind()));
    }

    /** {@code text} starts with the setting's name, which is printed as that of its annotation. */
    void add(Manifest about, Setting<?> setting, String text, Problem.Kind kind) {
        int line = line(about, setting.name());
        add(about, line, about.problem(line, WakelineLabels.PREFIX + text, kind));
    }

    void add(Manifest about, int line, Problem problem) {
        byFileAndLine
                .computeIfAbsent(about.file(), file -> new TreeMap<>())
                .computeIfAbsent(line, first -> new ArrayList<>())
                .add(problem);
    }

    /** The errors, or else the warnings. */
    List<String> texts(boolean errors) {
        return byFileAndLine.values().stream()
                .flatMap(lines -> lines.values().stream())
                .flatMap(List::stream)
                .filter(problem -> problem.isError() == errors)
                .map(Problem::toString)
                .distinct()
                .toList();
    }

    /** The line of the annotation in force, or else of the object's name. */
    private static int line(Manifest manifest, String key) {
        return Stream.of(LabelCheck.ANNOTATIONS, LabelCheck.POD_ANNOTATIONS)
                .flatMap(path -> manifest.yaml().find(LabelCheck.child(path, WakelineLabels.PREFIX + key)).stream())
                .map(YamlNode.Pair::line)
                .findFirst()
                .orElseGet(() -> manifest.line(List.of("metadata", "name")));
    }
}
