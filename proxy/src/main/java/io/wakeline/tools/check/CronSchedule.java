package io.wakeline.tools.check;

import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads just enough of a CronJob's schedule to tell whether it ever leaves a long pause. */
final class CronSchedule {
    private static final Pattern RANGE =
            Pattern.compile("(?:[*?]|(?<from>\\d{1,2})(?:-(?<to>\\d{1,2}))?)(?:/(?<step>[1-9]\\d?))?");
    private static final Pattern EVERY = Pattern.compile("@every (?:(\\d{1,4})h)?(?:(\\d{1,4})m)?(?:(\\d{1,4})s)?");
    private static final Set<String> ANY = Set.of("*", "?", "*/1");
    private static final int MINUTES_A_DAY = 24 * 60;

    private CronSchedule() {}

    /** Between two runs. Empty unless it is understood and runs every day. */
    static Optional<Duration> longestGap(String written) {
        String schedule = written.strip();
        Matcher every = EVERY.matcher(schedule);
        if (every.matches()) {
            return Optional.of(Duration.ofHours(number(every.group(1), 0))
                    .plusMinutes(number(every.group(2), 0))
                    .plusSeconds(number(every.group(3), 0)));
        }
        List<String> fields = List.of((schedule.equals("@hourly") ? "0 * * * *" : schedule).split("\\s+", 6));
        if (fields.size() != 5 || !ANY.containsAll(fields.subList(2, 5))) {
            return Optional.empty();
        }
        BitSet minutes = values(fields.get(0), 59);
        int[] runs = values(fields.get(1), 23).stream()
                .flatMap(hour -> minutes.stream().map(minute -> hour * 60 + minute))
                .toArray();
        return IntStream.range(0, runs.length)
                .mapToObj(i -> Duration.ofMinutes(
                        (i + 1 < runs.length ? runs[i + 1] : runs[0] + MINUTES_A_DAY) - (long) runs[i]))
                .max(Comparator.naturalOrder());
    }

    /** Empty if the field is not understood. */
    private static BitSet values(String field, int highest) {
        BitSet values = new BitSet();
        for (String part : field.split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            if (!range.matches()) {
                return new BitSet();
            }
            int from = number(range.group("from"), 0);
            boolean single = range.group("from") != null && range.group("step") == null;
            int to = Math.min(highest, number(range.group("to"), single ? from : highest));
            for (int value = from; value <= to; value += number(range.group("step"), 1)) {
                values.set(value);
            }
        }
        return values;
    }

    private static int number(@Nullable String digits, int otherwise) {
        return digits == null ? otherwise : Integer.parseInt(digits);
    }
}
