package io.wakeline.tools.check;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ErrorMessages;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Checks how Wakeline's label and annotations are written on one object. A running Wakeline can report none of these
 * mistakes, since the API server refuses the object or no watch brings it.
 */
final class LabelCheck {
    static final List<String> LABELS = List.of("metadata", "labels");
    static final List<String> ANNOTATIONS = List.of("metadata", "annotations");
    static final List<String> POD_LABELS = List.of("spec", "template", "metadata", "labels");
    static final List<String> POD_ANNOTATIONS = List.of("spec", "template", "metadata", "annotations");

    private static final Pattern LIKE_WAKELINE_KEY =
            Pattern.compile("(?i)wake-?line(\\.[a-z]+/|/|\\.io[._:-]|[._-](?=enabled$))(?<name>.+)");

    /** Wakeline's own pods carry it. */
    static final String INSTALLATION = WakelineLabels.PREFIX + "installation";

    private static final Set<String> SELECTORS = Set.of("selector", "matchLabels", "nodeSelector");
    private static final int MOST_LEVELS = 6;

    private final Manifest manifest;
    private final CheckResults results;

    private LabelCheck(Manifest manifest, CheckResults results) {
        this.manifest = manifest;
        this.results = results;
    }

    static boolean labelled(Manifest manifest) {
        return manifest.yaml()
                .text("metadata", "labels", WakelineLabels.ENABLED)
                .equals("true");
    }

    static List<String> child(List<String> path, String key) {
        return Stream.concat(path.stream(), Stream.of(key)).toList();
    }

    /** {@code inEnvironment} is for a workload or a Namespace whose annotations count without the label. */
    static void check(Manifest manifest, boolean inEnvironment, CheckResults results) {
        LabelCheck check = new LabelCheck(manifest, results);
        check.walk(manifest.yaml(), List.of());
        check.checkLabel(inEnvironment);
    }

    private void walk(YamlNode value, List<String> path) {
        if (path.size() > MOST_LEVELS || (!path.isEmpty() && SELECTORS.contains(path.get(path.size() - 1)))) {
            return;
        }
        if (value instanceof YamlNode.Items items) {
            items.values().forEach(item -> walk(item, child(path, "[]")));
        } else if (value instanceof YamlNode.Pairs pairs) {
            for (YamlNode.Pair lost : pairs.overwritten()) {
                if (holdsWakelineKey(lost, 3)) {
                    int again = pairs.byKey().getOrDefault(lost.key(), lost).line();
                    mistake(lost, "written again on line " + again + ", so this one is lost");
                }
            }
            for (YamlNode.Pair pair : pairs.byKey().values()) {
                Matcher key = LIKE_WAKELINE_KEY.matcher(pair.key());
                if (key.matches() && !pair.key().equals(INSTALLATION)) {
                    checkEntry(pair, key.group("name"), path);
                } else {
                    walk(pair.value(), child(path, pair.key()));
                }
            }
        }
    }

    private static boolean holdsWakelineKey(YamlNode.Pair pair, int levels) {
        return pair.key().startsWith(WakelineLabels.PREFIX)
                || (levels > 0
                        && pair.value() instanceof YamlNode.Pairs pairs
                        && pairs.byKey().values().stream().anyMatch(inner -> holdsWakelineKey(inner, levels - 1)));
    }

    private void checkEntry(YamlNode.Pair pair, String name, List<String> path) {
        boolean label = path.equals(LABELS) || path.equals(POD_LABELS);
        if (!pair.key().startsWith(WakelineLabels.PREFIX)) {
            String meant = ErrorMessages.quote(WakelineLabels.PREFIX + name);
            mistake(pair, "this is not Wakeline's prefix; did you mean " + meant + "?");
        } else if (!label && !path.equals(ANNOTATIONS) && !path.equals(POD_ANNOTATIONS)) {
            String place = name.equals("enabled") ? "labels" : "annotations";
            mistake(pair, "this belongs under metadata." + place + "; check the indentation");
        } else if (label
                && Keys.kubernetes().stream().anyMatch(key -> key.name().equals(name))) {
            mistake(pair, "this is an annotation, and does nothing as a label");
        } else if (label && !name.equals("enabled")) {
            mistake(pair, ErrorMessages.unknown("label", name, List.of("enabled")));
        } else if (pair.value().absent()) {
            mistake(pair, "it has no value");
        } else {
            YamlScalarTypes.otherThanText(pair.value()).ifPresent(type -> {
                String advice = YamlScalarTypes.meant(pair.value())
                        .map(text -> "write \"" + (label ? text.toLowerCase(Locale.ROOT) : text) + "\"")
                        .orElse("put quotes around it");
                mistake(pair, "Kubernetes takes only text here, and this is a " + type + "; " + advice);
            });
        }
    }

    private void checkLabel(boolean inEnvironment) {
        Optional<YamlNode.Pair> label = manifest.yaml().find(child(LABELS, WakelineLabels.ENABLED));
        if (label.isPresent()) {
            String value = manifest.yaml().text("metadata", "labels", WakelineLabels.ENABLED);
            // "false" is how a chart's switch turns Wakeline off, and leaves the annotations where they are.
            if (!Set.of("true", "false").contains(value) && !label.get().value().absent()) {
                mistake(
                        label.get(),
                        ErrorMessages.quote(value) + " does nothing; only exactly \"true\" enrols an object");
            }
            return;
        }
        Optional<YamlNode.Pair> onPods = manifest.yaml().find(child(POD_LABELS, WakelineLabels.ENABLED));
        if (onPods.isPresent()) {
            mistake(
                    onPods.get(),
                    "on the pod template this does nothing; put it in the Deployment's own metadata.labels");
            return;
        }
        if (inEnvironment) {
            return;
        }
        Stream.of(ANNOTATIONS, POD_ANNOTATIONS)
                .flatMap(path -> manifest.yaml().find(path).stream())
                .flatMap(all ->
                        all.value() instanceof YamlNode.Pairs pairs ? pairs.byKey().values().stream() : Stream.empty())
                .filter(pair -> pair.key().startsWith(WakelineLabels.PREFIX))
                .min(Comparator.comparing(pair -> !pair.key().equals(WakelineLabels.ENABLED)))
                .ifPresent(pair -> mistake(
                        pair,
                        pair.key().equals(WakelineLabels.ENABLED)
                                ? "this is a label, and does nothing as an annotation"
                                : "this does nothing without the label " + WakelineLabels.ENABLED + ": \"true\""));
    }

    private void mistake(YamlNode.Pair pair, String message) {
        results.mistake(manifest, pair.line(), pair.key() + ": " + message);
    }
}
