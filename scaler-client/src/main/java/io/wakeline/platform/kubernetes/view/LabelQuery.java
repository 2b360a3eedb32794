package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A label selector in the form that a query and a Scale have, such as {@code app=web,tier in (a,b),!canary}. */
public final class LabelQuery {
    private static final Pattern TERM = Pattern.compile("(?:[^,(]++|\\([^)]*+\\))++");
    private static final Pattern PARTS = Pattern.compile(
            "(?<not>!)?\\s*+(?<key>[\\w./-]++)\\s*+(?:(?<operator>==?|!=|in\\b|notin\\b)(?<values>.*))?");

    private record Term(String key, boolean negated, Optional<Set<String>> values) {
        boolean matches(Map<String, String> labels) {
            String value = labels.get(key);
            return negated
                    != (value != null
                            && values.map(some -> some.contains(value)).orElse(true));
        }
    }

    private final List<Term> terms;

    private LabelQuery(List<Term> terms) {
        this.terms = terms;
    }

    /** Empty if the text is no selector. With no terms it matches all. */
    public static Optional<LabelQuery> parse(String text) {
        List<Term> terms = new ArrayList<>();
        for (Matcher term = TERM.matcher(text.strip()); term.find(); ) {
            Matcher parts = PARTS.matcher(term.group().strip());
            if (!parts.matches()) {
                return Optional.empty();
            }
            String operator = Objects.toString(parts.group("operator"), "");
            Optional<Set<String>> values = Optional.ofNullable(parts.group("values"))
                    .map(list ->
                            Set.copyOf(List.of(list.replaceAll("[()\\s]", "").split(",", -1))));
            terms.add(new Term(
                    parts.group("key"),
                    parts.group("not") != null || operator.equals("!=") || operator.equals("notin"),
                    values));
        }
        return Optional.of(new LabelQuery(terms));
    }

    public static String text(LabelSelector selector) {
        return Stream.concat(
                        selector.getMatchLabels().entrySet().stream()
                                .map(label -> label.getKey() + "=" + label.getValue()),
                        selector.getMatchExpressions().stream().map(LabelQuery::text))
                .collect(Collectors.joining(","));
    }

    private static String text(LabelSelectorRequirement rule) {
        String values = "(" + String.join(",", rule.getValues()) + ")";
        return switch (String.valueOf(rule.getOperator())) {
            case "In" -> rule.getKey() + " in " + values;
            case "NotIn" -> rule.getKey() + " notin " + values;
            case "DoesNotExist" -> "!" + rule.getKey();
            default -> rule.getKey();
        };
    }

    public boolean matches(Map<String, String> labels) {
        return terms.stream().allMatch(term -> term.matches(labels));
    }

    /** The labels that whatever it matches must have. */
    Map<String, String> required() {
        Map<String, String> labels = new HashMap<>();
        for (Term term : terms) {
            term.values()
                    .filter(some -> some.size() == 1 && !term.negated())
                    .ifPresent(one -> labels.put(term.key(), one.iterator().next()));
        }
        return Map.copyOf(labels);
    }
}
