package io.wakeline.settings.value;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Lists where only text can be written, as in {@code --set}: {@code a, b}, or {@code ["a", "b"]} for items that
 * commas cannot separate. Within the quotes a backslash goes before a quote or another backslash.
 */
public final class TextLists {
    private static final Pattern QUOTED_ITEM =
            Pattern.compile("\\G\\s*\"((?:[^\"\\\\]++|\\\\[\"\\\\])*+)\"\\s*(,|\\z)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

    private TextLists() {}

    public static List<String> split(String text) {
        if (meansNone(text)) {
            return List.of();
        }
        return unquote(text)
                .orElseGet(() -> Arrays.stream(text.split(",", -1))
                        .map(String::strip)
                        .filter(item -> !item.isEmpty())
                        .toList());
    }

    public static String join(List<String> items) {
        String plain = items.isEmpty() ? "none" : String.join(", ", items);
        return split(plain).equals(items) ? plain : quote(items);
    }

    public static boolean meansNone(String text) {
        return List.of("none", "off").contains(text.strip().toLowerCase(Locale.ROOT));
    }

    public static String quote(List<String> items) {
        return items.stream()
                .map(item -> '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(", ", "[", "]"));
    }

    /** The items, if the whole text is in the form that {@link #quote} writes. */
    public static Optional<List<String>> unquote(String written) {
        String text = written.strip();
        if (!text.startsWith("[") || !text.endsWith("]")) {
            return Optional.empty();
        }
        String inside = text.substring(1, text.length() - 1).strip();
        List<String> items = new ArrayList<>();
        int end = 0;
        for (Matcher item = QUOTED_ITEM.matcher(inside); item.find(); end = item.end()) {
            items.add(ESCAPE.matcher(item.group(1)).replaceAll("$1"));
        }
        return end == inside.length() ? Optional.of(List.copyOf(items)) : Optional.empty();
    }
}
