package io.wakeline.simulation;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** How often each check applied and each excuse was used, in one run or in a set of seeds. */
final class CheckCounts {
    final Map<Check, Long> applied = new EnumMap<>(Check.class);
    final Map<Excuse, Long> excused = new EnumMap<>(Excuse.class);

    void count(Check check) {
        applied.merge(check, 1L, Long::sum);
    }

    /** Returns whether there is an excuse. */
    boolean excuse(Optional<Excuse> excuse) {
        excuse.ifPresent(used -> excused.merge(used, 1L, Long::sum));
        return excuse.isPresent();
    }

    void add(CheckCounts other) {
        other.applied.forEach((check, times) -> applied.merge(check, times, Long::sum));
        other.excused.forEach((excuse, times) -> excused.merge(excuse, times, Long::sum));
    }

    List<String> overusedExcuses() {
        return excused.entrySet().stream()
                .filter(used -> used.getValue() > used.getKey().most(times(used.getKey().check)))
                .map(used ->
                        used.getKey() + " excused " + used.getValue() + " of " + times(used.getKey().check) + " cases")
                .toList();
    }

    List<String> rareChecks(long seeds) {
        return Stream.of(Check.values())
                .filter(check -> times(check) < check.least(seeds))
                .map(check -> check + " applied only " + times(check) + " times in " + seeds + " seeds")
                .toList();
    }

    private long times(Check check) {
        return applied.getOrDefault(check, 0L);
    }

    @Override
    public String toString() {
        return "Checks: " + applied + "\nExcuses: " + excused;
    }
}
