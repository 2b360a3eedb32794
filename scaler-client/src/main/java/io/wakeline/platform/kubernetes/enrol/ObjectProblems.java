package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.Problem;
import io.wakeline.settings.value.ErrorMessages;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Collects the problems of one Kubernetes object, each once, and limits their number and length. */
final class ObjectProblems {
    /** Each is kept in status, logged, and written as an Event. */
    static final int MOST = 20;

    private static final int LONGEST_TEXT = 1000;

    private final String object;
    private final Set<Problem> all = new LinkedHashSet<>();

    ObjectProblems(ObjectRef object) {
        this.object = object.toString();
    }

    void error(String text) {
        all.add(new Problem(object, shortened(text), Problem.Kind.ERROR));
    }

    void warning(String text) {
        all.add(new Problem(object, shortened(text)));
    }

    void error(String key, String text) {
        add(key, text, Problem.Kind.ERROR);
    }

    void warning(String key, String text) {
        add(key, text, Problem.Kind.WARNING);
    }

    /** {@code key} is the annotation without its prefix. */
    private void add(String key, String text, Problem.Kind kind) {
        all.add(new Problem(object, WakelineLabels.PREFIX + key + ": " + shortened(text), kind, Optional.of(key)));
    }

    /** If there are too many, errors are kept before warnings. */
    List<Problem> list() {
        return all.size() <= MOST
                ? List.copyOf(all)
                : all.stream()
                        .sorted(Comparator.comparing(problem -> !problem.isError()))
                        .limit(MOST)
                        .toList();
    }

    private static String shortened(String text) {
        return ErrorMessages.shorten(text, LONGEST_TEXT);
    }
}
