package io.wakeline.tools.check;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.wakeline.config.yaml.YamlNode;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;

/** Gives written values the types that kubectl gives them, which are those of YAML 1.1: {@code off} is a boolean. */
final class YamlScalarTypes {
    private static final Pattern TRUE = Pattern.compile("y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON");
    private static final Pattern FALSE = Pattern.compile("n|N|no|No|NO|false|False|FALSE|off|Off|OFF");
    private static final Pattern NUMBER = Pattern.compile(
            "[-+]?(0[xX][\\p{XDigit}_]+|0[oObB][0-7_]+|(\\d[\\d_]*+(\\.[\\d_]*)?|\\.\\d+)([eE][-+]?\\d+)?|\\.(inf|Inf|INF|nan|NaN|NAN))");

    /** Aliases can nest values deeper than a file may be written. */
    private static final int MOST_LEVELS = 50;

    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    private YamlScalarTypes() {}

    /** What kubectl takes a value for, unless that is text. */
    static Optional<String> otherThanText(YamlNode value) {
        if (!(value instanceof YamlNode.Text text)) {
            return Optional.of(value instanceof YamlNode.Items ? "list" : "mapping");
        }
        if (text.plain()
                && (TRUE.matcher(text.value()).matches()
                        || FALSE.matcher(text.value()).matches())) {
            return Optional.of("boolean");
        }
        return text.plain() && NUMBER.matcher(text.value()).matches() ? Optional.of("number") : Optional.empty();
    }

    static boolean isTrue(String written) {
        return TRUE.matcher(written).matches();
    }

    /** As one of fabric8's objects. Throws at the first value that does not fit its field. */
    static <T> T convert(Manifest manifest, Class<T> type) throws ConfigException {
        Map<String, Object> tree = new LinkedHashMap<>(pairs(manifest, (YamlNode.Pairs) manifest.yaml(), 0));
        tree.put("apiVersion", manifest.apiVersion());
        tree.put("kind", manifest.kind());
        try {
            return JSON.convertValue(tree, type);
        } catch (IllegalArgumentException e) {
            throw explain(manifest, e.getCause() instanceof JacksonException cause ? cause.getPath() : List.of());
        }
    }

    private static ConfigException explain(Manifest manifest, List<JacksonException.Reference> path) {
        YamlNode at = manifest.yaml();
        StringBuilder field = new StringBuilder();
        for (JacksonException.Reference step : path) {
            String key = step.getPropertyName();
            if (key != null) {
                field.append(field.isEmpty() ? "" : ".").append(key);
                at = at.find(List.of(key)).map(YamlNode.Pair::value).orElse(at);
            } else if (at instanceof YamlNode.Items items && step.getIndex() >= 0) {
                field.append('[').append(step.getIndex()).append(']');
                at = items.values().stream()
                        .filter(one -> !one.absent())
                        .skip(step.getIndex())
                        .findFirst()
                        .orElse(at);
            }
        }
        String what = at instanceof YamlNode.Text text
                ? ErrorMessages.quote(text.value())
                : "a " + otherThanText(at).orElseThrow();
        return manifest.mistake(at.line(), field + ": " + what + " is not what Kubernetes expects here");
    }

    private static Map<String, Object> pairs(Manifest manifest, YamlNode.Pairs pairs, int level)
            throws ConfigException {
        Map<String, Object> map = new LinkedHashMap<>();
        for (YamlNode.Pair pair : pairs.byKey().values()) {
            if (!pair.value().absent()) {
                boolean metadata = pair.key().equals("labels") || pair.key().equals("annotations");
                map.put(
                        pair.key(),
                        metadata && pair.value() instanceof YamlNode.Pairs some
                                ? texts(some)
                                : value(manifest, pair.value(), level));
            }
        }
        return map;
    }

    /** As they were meant, so that one with missing quotes is reported once and hides no other mistake. */
    static Map<String, String> texts(YamlNode.Pairs entries) {
        Map<String, String> texts = new LinkedHashMap<>();
        entries.byKey().forEach((key, pair) -> {
            if (!pair.value().absent()) {
                meant(pair.value()).ifPresent(text -> texts.put(key, text));
            }
        });
        return texts;
    }

    /** A scalar's text, or a list's items with commas between them. */
    static Optional<String> meant(YamlNode value) {
        if (value instanceof YamlNode.Items items
                && items.values().stream().allMatch(YamlNode.Text.class::isInstance)) {
            return Optional.of(items.values().stream()
                    .map(one -> ((YamlNode.Text) one).value())
                    .collect(Collectors.joining(", ")));
        }
        return value instanceof YamlNode.Text text ? Optional.of(text.value()) : Optional.empty();
    }

    static Object value(Manifest manifest, YamlNode value, int level) throws ConfigException {
        if (level > MOST_LEVELS) {
            throw manifest.mistake(value.line(), "nested deeper than the limit of " + MOST_LEVELS + " levels");
        }
        if (value instanceof YamlNode.Pairs pairs) {
            return pairs(manifest, pairs, level + 1);
        }
        if (value instanceof YamlNode.Items items) {
            List<Object> list = new ArrayList<>();
            for (YamlNode item : items.values()) {
                if (!item.absent()) {
                    list.add(value(manifest, item, level + 1));
                }
            }
            return list;
        }
        YamlNode.Text text = (YamlNode.Text) value;
        if (otherThanText(text).equals(Optional.of("boolean"))) {
            return TRUE.matcher(text.value()).matches();
        }
        if (text.plain() && text.value().matches("0o?[0-7]{1,9}")) {
            return Integer.parseInt(text.value().replace("o", ""), 8); // As a file's mode is written.
        }
        if (!text.plain() || !text.value().matches("-?(0|[1-9]\\d{0,17})(\\.0+)?")) {
            return text.value();
        }
        long whole = new BigDecimal(text.value()).longValue();
        if (whole == (int) whole) {
            return (int) whole;
        }
        return whole;
    }
}
