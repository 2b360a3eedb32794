package io.wakeline.settings.value;

import java.time.DayOfWeek;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Days of the week as users write them: {@code Mon-Fri}, {@code Sat,Sun} or {@code Friday-Monday}. */
final class Weekdays {
    private static final Pattern SPACES = Pattern.compile("\\s+");
    private static final Pattern DASH = Pattern.compile(" ?[-\u2013] ?");
    private static final Pattern SEPARATOR = Pattern.compile("[, ]+");

    private Weekdays() {}

    static Set<DayOfWeek> parse(String written) {
        Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
        String spaced = SPACES.matcher(written.strip()).replaceAll(" ");
        for (String item : SEPARATOR.split(DASH.matcher(spaced).replaceAll("-"), -1)) {
            String[] ends = item.split("-", 2);
            DayOfWeek last = day(ends[ends.length - 1]);
            for (DayOfWeek day = day(ends[0]); day != last; day = day.plus(1)) {
                days.add(day);
            }
            days.add(last);
        }
        return Set.copyOf(days);
    }

    private static DayOfWeek day(String word) {
        return Stream.of(DayOfWeek.values())
                .filter(day -> word.length() >= 3 && day.name().startsWith(word.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(
                        () -> ErrorMessages.refuse(word, "is not a day; write Mon, Tue, Wed, Thu, Fri, Sat or Sun"));
    }

    static String show(Set<DayOfWeek> days) {
        StringBuilder text = new StringBuilder();
        for (DayOfWeek day : DayOfWeek.values()) {
            boolean first = day == DayOfWeek.MONDAY || !days.contains(day.minus(1));
            boolean last = day == DayOfWeek.SUNDAY || !days.contains(day.plus(1));
            if (days.contains(day) && (first || last)) {
                text.append(!first ? "-" : text.isEmpty() ? "" : ",")
                        .append(day.name().charAt(0))
                        .append(day.name().substring(1, 3).toLowerCase(Locale.ROOT));
            }
        }
        return text.toString();
    }
}
