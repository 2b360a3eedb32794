package io.wakeline.settings.value;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Times of the week, by the wall clock of a zone, so that they move with daylight saving. */
public record AwakeHours(List<Span> spans) {
    private static final int DAY = 24 * 60;
    private static final String TIME = "(\\d{1,2})(?::(\\d\\d))?";
    private static final String DASH = "\\s*[-\u2013]\\s*";
    private static final Pattern SPAN = Pattern.compile("\\G([A-Za-z][A-Za-z,\\s\u2013-]*+)?" + TIME + DASH + TIME
            + "(?:[ \\t]+([A-Za-z+-][\\w/+:-]*+))?[ \\t]*(?:[,;\\n]\\s*|\\z)");

    /**
     * One stretch of each of some days.
     *
     * @param from minutes since midnight
     * @param to not after {@code from} for one that ends on the next day
     */
    public record Span(Set<DayOfWeek> days, int from, int to, ZoneId zone) {
        boolean covers(Instant moment) {
            ZonedDateTime local = moment.atZone(zone);
            int minute = local.getHour() * 60 + local.getMinute();
            boolean begun = days.contains(local.getDayOfWeek()) && minute >= from;
            boolean begunYesterday = days.contains(local.getDayOfWeek().minus(1));
            return from < to ? begun && minute < to : begun || (begunYesterday && minute < to);
        }

        @Override
        public String toString() {
            return Weekdays.show(days) + " " + clock(from) + "-" + clock(to) + " " + zone.getId();
        }
    }

    /** In a class of its own, so that the zone database is read only when a zone is named. */
    private static final class Zones {
        static final Map<String, String> BY_LOWER_CASE = ZoneId.getAvailableZoneIds().stream()
                .collect(Collectors.toMap(id -> id.toLowerCase(Locale.ROOT), id -> id, (first, second) -> first));
    }

    /** A span with no days has those of the one before it, or all. One with no zone has that of the next, or UTC. */
    public static AwakeHours parse(String written) {
        String text = written.strip();
        List<MatchResult> parts = SPAN.matcher(text).results().toList();
        if (parts.isEmpty() || parts.get(parts.size() - 1).end() < text.length()) {
            throw ErrorMessages.refuse(
                    text, "is not a time of the week; write it like Mon-Fri 08:00-18:00 Europe/Berlin");
        }
        List<ZoneId> zones = zones(parts);
        List<Span> spans = new ArrayList<>();
        Set<DayOfWeek> days = Set.of(DayOfWeek.values());
        for (MatchResult part : parts) {
            days = part.group(1) == null ? days : Weekdays.parse(part.group(1));
            int from = minutes(part, 2, DAY - 1);
            int to = minutes(part, 4, DAY);
            if (from == to) {
                throw ErrorMessages.refuse(part.group().strip(), "ends when it begins; a whole day is 00:00-24:00");
            }
            refuseIfAfternoonMayBeMeant(part, from, to);
            spans.add(new Span(days, from, to, zones.get(spans.size())));
        }
        return new AwakeHours(List.copyOf(spans));
    }

    private static List<ZoneId> zones(List<MatchResult> parts) {
        List<ZoneId> zones = new ArrayList<>();
        ZoneId zone = ZoneId.of("UTC");
        for (int i = 0; i < parts.size(); i++) {
            String written = parts.get(i).group(6);
            zone = written == null ? zone : zone(written);
            if (written != null || i == parts.size() - 1) {
                zones.addAll(Collections.nCopies(i + 1 - zones.size(), zone));
            }
        }
        return zones;
    }

    /** {@code 9-5} is a working day to most people. A leading zero shows that the 24-hour clock is meant. */
    private static void refuseIfAfternoonMayBeMeant(MatchResult part, int from, int to) {
        boolean padded = part.group(2).startsWith("0") || part.group(4).startsWith("0");
        boolean bothInFull = part.group(2).length() + part.group(4).length() == 4 && part.group(5) != null;
        if (to < from && from < 13 * 60 && to < 12 * 60 && !padded && !bothInFull) {
            throw ErrorMessages.refuse(
                    part.group().strip(),
                    "can be read in two ways; write " + clock(from) + "-" + clock(to + 12 * 60) + " for the day, or "
                            + clock(from) + "-" + clock(to) + " to go on overnight");
        }
    }

    private static String clock(int minutes) {
        return String.format(Locale.ROOT, "%02d:%02d", minutes / 60, minutes % 60);
    }

    private static int minutes(MatchResult part, int group, int most) {
        int minute = part.group(group + 1) == null ? 0 : Integer.parseInt(part.group(group + 1));
        int minutes = Integer.parseInt(part.group(group)) * 60 + minute;
        if (minute > 59 || minutes > most) {
            throw ErrorMessages.refuse(part.group().strip(), "has a time that is not on the clock");
        }
        return minutes;
    }

    private static ZoneId zone(String written) {
        try {
            return ZoneId.of(Zones.BY_LOWER_CASE.getOrDefault(
                    written.toLowerCase(Locale.ROOT), written.toUpperCase(Locale.ROOT)));
        } catch (DateTimeException e) {
            throw ErrorMessages.refuse(written, "is not a time zone; write it like Europe/Berlin or UTC");
        }
    }

    /** The span that a moment falls in, if any. */
    public Optional<Span> at(Instant moment) {
        return spans.stream().filter(span -> span.covers(moment)).findFirst();
    }

    @Override
    public String toString() {
        return spans.stream().map(Span::toString).collect(Collectors.joining("; "));
    }
}
