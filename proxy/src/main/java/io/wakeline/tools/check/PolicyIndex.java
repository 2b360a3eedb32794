package io.wakeline.tools.check;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.wakeline.platform.kubernetes.view.LabelQuery;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the NetworkPolicies of one direction that select a pod, without reading all of them for each. */
final class PolicyIndex {
    private record Entry(int place, LabelQuery pods, PolicyRules rules) {}

    /** Each under one label that it requires. */
    private final Map<Map.Entry<String, String>, List<Entry>> byLabel = new HashMap<>();

    private final List<Entry> requiringNone = new ArrayList<>();
    private int size;

    void add(LabelSelector pods, PolicyRules rules) {
        List<Entry> place = pods.getMatchLabels().entrySet().stream()
                .map(label -> byLabel.computeIfAbsent(
                        Map.entry(label.getKey(), label.getValue()), first -> new ArrayList<>()))
                .min(Comparator.comparingInt(List::size))
                .orElse(requiringNone);
        LabelQuery.parse(LabelQuery.text(pods)).ifPresent(query -> place.add(new Entry(size++, query, rules)));
    }

    /** In the order in which they were added. */
    List<PolicyRules> selecting(Map<String, String> podLabels) {
        return Stream.concat(
                        requiringNone.stream(),
                        podLabels.entrySet().stream().flatMap(label -> byLabel.getOrDefault(label, List.of()).stream()))
                .filter(entry -> entry.pods.matches(podLabels))
                .sorted(Comparator.comparingInt(Entry::place))
                .map(Entry::rules)
                .toList();
    }
}
