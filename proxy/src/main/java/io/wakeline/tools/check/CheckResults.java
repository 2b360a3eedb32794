package io.wakeline.tools.check;

import io.wakeline.problem.Problem;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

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
}
