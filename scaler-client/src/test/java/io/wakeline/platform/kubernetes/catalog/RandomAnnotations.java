package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.settings.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Annotations of any size that Kubernetes takes: good values, repeated pieces of them, and noise. */
class RandomAnnotations {
    private static final int MOST = 256 << 10;
    private static final List<String> COSTLY = List.of("hosts", "paths", "awake-hours", "needs", "headers");

    /** A # stands for a number that differs each time. */
    private static final List<String> PIECES = List.of(
            "h#.test,",
            "*.h#.test",
            "*",
            "victim.test",
            "/p#,",
            "/",
            "x",
            "\"",
            "%",
            "/..",
            "\u00e9",
            "a.",
            "1-2,",
            "Mon 08:00-18:00 Europe/Berlin;",
            "Mon",
            " ",
            "-",
            "1",
            "1s",
            ".",
            "X-#=v,",
            "a#,",
            "[\"",
            "\\\\",
            "\",\"",
            "\"]",
            "\u0301\u0316",
            "\ud83d\ude00",
            "\n",
            "\0",
            "none",
            "true",
            "9e99",
            "never");

    private final Random random;

    RandomAnnotations(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
    }

    Map<String, String> next() {
        Map<String, String> annotations = new HashMap<>(Map.of("hosts", "other.test"));
        int left = MOST;
        for (int unknown = random.nextInt(8) == 0 ? 3000 : 0; unknown > 0; unknown--, left -= 75) {
            annotations.put("hold-timeout-" + "x".repeat(40) + unknown, "1");
        }
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            String key = random.nextBoolean() ? any(COSTLY) : any(Keys.all()).name();
            String value = value(key.equals("paths") && random.nextBoolean() ? "/" : "", left);
            left -= value.length();
            annotations.put(key, value);
        }
        return annotations;
    }

    private String value(String start, int left) {
        StringBuilder text = new StringBuilder(start);
        for (int runs = 1 + random.nextInt(3); runs > 0; runs--) {
            String piece = any(PIECES);
            int end = Math.min(left - 40, text.length() + any(List.of(1, 1, 100, 2000, 10_000, 32_000, 60_000, MOST)));
            for (int i = 0; text.length() < end; i++) {
                text.append(piece.indexOf('#') < 0 ? piece : piece.replace("#", Integer.toString(i)));
            }
        }
        return text.toString();
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
