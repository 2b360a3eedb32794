package io.wakeline.settings.value;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** The wording that all refusals of a user's value or key share. */
public final class ErrorMessages {
    private static final int LONGEST_QUOTE = 80;

    private ErrorMessages() {}

    public static String quote(String written) {
        return "'" + shorten(written) + "'";
    }

    /** Names the nearest valid choice, or all of them when none is near. */
    public static String unknown(String kind, String written, Collection<String> choices) {
        String word = shorten(written).toLowerCase(Locale.ROOT);
        String advice = choices.stream()
                .filter(choice -> resembles(word, choice))
                .min(Comparator.comparingInt(choice -> distance(word, choice)))
                .map(choice -> "did you mean '" + choice + "'?")
                .orElseGet(() -> "the choices are " + String.join(", ", choices));
        return "unknown " + kind + " " + quote(written) + "; " + advice;
    }

    public static IllegalArgumentException refuse(String written, String why) {
        return new IllegalArgumentException(quote(written) + " " + why);
    }

    public static String shorten(String text) {
        return shorten(text, LONGEST_QUOTE);
    }

    public static String shorten(String text, int longest) {
        return text.length() <= longest ? text : text.substring(0, longest) + "...";
    }

    private static boolean resembles(String word, String choice) {
        return distance(word, choice) <= Math.max(1, choice.length() / 3)
                || word.contains(choice)
                || (word.length() >= 3 && choice.startsWith(word));
    }

    /** Edits from one word to the other, where swapping two neighbours is one edit. */
    private static int distance(String from, String to) {
        int[][] edits = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replace = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[from.length()][to.length()];
    }
}
