package io.wakeline.tools.simulate;

import io.wakeline.settings.value.ErrorMessages;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads times as milliseconds since 1970, or throws an {@link IllegalArgumentException} fit for the user. */
final class TimestampParser {
    /** As milliseconds, twelve such digits would be in 1976 and fourteen after 2500, so they are a date. */
    private static final Pattern COMPACT = Pattern.compile(
            "((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)T?(\\d\\d)(\\d\\d)(\\d\\d(?:\\.\\d{1,9})?)?(Z|[+-][\\d:]{2,5})?");

    private static final Pattern NUMBER = Pattern.compile("\\d{1,13}(\\.\\d{1,12})?");
    private static final Pattern DAY_OR_HOUR =
            Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-3])?");
    private static final DateTimeFormatter COMMON_LOG =
            DateTimeFormatter.ofPattern("dd/MMM/uuuu:HH:mm:ss Z", Locale.US).withResolverStyle(ResolverStyle.STRICT);

    /** As seconds, this would be past the year 5000. */
    private static final double LEAST_MILLIS = 1e11;

    /** Nobody has a trace of the 1970s, and a date with a short year, such as 260105093000, would fall there. */
    private static final double MILLIS_IN_1980 = 3.2e11;

    private TimestampParser() {}

    /** Seconds, milliseconds since 1970, or ISO 8601 with or without its punctuation, in UTC unless it says. */
    static long parse(String written) {
        String text = written.replace("\"", "");
        Matcher compact = COMPACT.matcher(text);
        if (compact.matches()) {
            text = compact.replaceFirst("$1-$2-$3T$4:$5:" + Objects.requireNonNullElse(compact.group(6), "00") + "$7");
        } else if (NUMBER.matcher(text).matches()) {
            double number = Double.parseDouble(text);
            if (number < LEAST_MILLIS || number >= MILLIS_IN_1980) {
                return Math.round(number < LEAST_MILLIS ? number * 1000 : number);
            }
        }
        try {
            TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                    text.replaceFirst(" ", "T")
                            .replace(" ", "")
                            .replaceFirst("(?<=:[\\d.]{2,12}[+-]\\d\\d)(\\d\\d)$", ":$1"),
                    Instant::from,
                    LocalDateTime::from);
            return (time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) time)
                    .toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw new IllegalArgumentException(
                    ErrorMessages.quote(written) + " is not a time; write seconds, or a date like 2026-03-01T10:15:00Z",
                    e);
        }
    }

    /** Whether digits that {@link #parse} takes for seconds also spell a day or an hour, as 20260105 does. */
    static boolean ambiguous(String written) {
        return DAY_OR_HOUR.matcher(written.replace("\"", "")).matches();
    }

    /** The Common Log Format's, such as {@code 05/Jan/2026:09:30:00 +0100}. */
    static long parseCommonLog(String written) {
        try {
            return OffsetDateTime.parse(written, COMMON_LOG).toInstant().toEpochMilli();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(ErrorMessages.quote(written) + " is not a time", e);
        }
    }
}
