package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the workloads that a Service selects, by their pod templates, without reading all of them for each. */
final class SelectorIndex {
    /** For one Service. Each is looked at whenever the Service is. */
    static final int MOST_SELECTED = 250;

    private static final String POD_NAME = "statefulset.kubernetes.io/pod-name";

    private final Map<Map.Entry<String, String>, List<ScaleTarget>> byLabel = new HashMap<>();

    SelectorIndex(Stream<ScaleTarget> targets) {
        targets.sorted(NamespaceIndex.OLDEST_FIRST)
                .forEach(target -> target.declared()
                        .podLabels()
                        .forEach((key, value) -> byLabel.computeIfAbsent(
                                        Map.entry(key, value), first -> new ArrayList<>())
                                .add(target)));
    }

    /** Oldest first. One more than {@link #MOST_SELECTED} if there are too many. */
    List<ScaleTarget> selectedBy(ServiceView service) {
        return service.selector().entrySet().stream()
                .map(label -> byLabel.getOrDefault(label, List.of()))
                .min(Comparator.comparingInt(List::size))
                .orElse(List.of())
                .stream()
                .filter(target -> service.selects(target.declared().podLabels()))
                .limit(MOST_SELECTED + 1L)
                .toList();
    }

    /** Whether it may select some of the pods by labels that they get later, as for a primary or one ordinal. */
    static boolean maySelect(ServiceView service, ScaleTarget target) {
        Map<String, String> labels = target.declared().podLabels();
        Map<String, String> known = new HashMap<>(service.selector());
        known.keySet().retainAll(labels.keySet());
        boolean byName = service.selector()
                .getOrDefault(POD_NAME, "")
                .startsWith(target.ref().name() + "-");
        return (byName || !known.isEmpty()) && labels.entrySet().containsAll(known.entrySet());
    }
}
