package io.wakeline.settings.value;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as users write them: {@code 250ms}, {@code 1m30s}, {@code 1.5h}, {@code 2 days}, or a number of seconds. */
public final class Durations {
    private static final String NUMBER = "\\d+(?:\\.\\d*)?|\\.\\d+";
    private static final Pattern PART = Pattern.compile("\\G(" + NUMBER + ")\\s*([a-z]+)\\s*");
    // Deadlines are nanoseconds in a long, which holds 292 years; sums of two must fit too.
    static final Duration LONGEST = Duration.ofDays(3650);
    private static final BigDecimal MOST_MILLIS = BigDecimal.valueOf(LONGEST.toMillis());

    // Reading a number takes the square of its length.
    private static final int LONGEST_TEXT = 100;

    private Durations() {}

    /** Reads a duration to the nearest millisecond, or throws an {@link IllegalArgumentException} fit for the user. */
    public static Duration parse(String written) {
        String text = written.strip().toLowerCase(Locale.ROOT);
        if (text.length() > LONGEST_TEXT) {
            throw notADuration(written);
        }
        if (text.matches("(?:" + NUMBER + ")(?:e[+-]?\\d{1,2})?")) {
            text = new BigDecimal(text).toPlainString() + "s";
        }
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(text); part.find(); end = part.end()) {
            long unit = millisIn(part.group(2), written);
            millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
        }
        if (end == 0 || end < text.length()) {
            throw notADuration(written);
        }
        if (millis.compareTo(MOST_MILLIS) > 0) {
            throw ErrorMessages.refuse(written.strip(), "is longer than 10 years");
        }
        return Duration.ofMillis(millis.setScale(0, RoundingMode.HALF_UP).longValue());
    }

    private static IllegalArgumentException notADuration(String written) {
        return ErrorMessages.refuse(written.strip(), "is not a duration; write it like 250ms, 30s, 1m30s, 1.5h or 1d");
    }

    private static long millisIn(String unit, String written) {
        return switch (unit) {
            case "w", "week", "weeks" -> 604_800_000;
            case "d", "day", "days" -> 86_400_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "ms", "millisecond", "milliseconds" -> 1;
            default -> throw notADuration(written);
        };
    }

    /** The shortest text that {@link #parse} reads back, to the millisecond. */
    public static String show(Duration duration) {
        String text = part(duration.toHours(), "h")
                + part(duration.toMinutesPart(), "m")
                + part(duration.toSecondsPart(), "s")
                + part(duration.toMillisPart(), "ms");
        return text.isEmpty() ? "0s" : text;
    }

    private static String part(long amount, String unit) {
        return amount == 0 ? "" : amount + unit;
    }
}
