package io.wakeline.simulation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What happened in one run, in words. */
final class EventLog {
    private static final int SHOWN = 60;

    private record Line(long at, String text) {
        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%9s  %s", time(at), text);
        }
    }

    private final long seed;
    private final List<Line> lines = new ArrayList<>();

    EventLog(long seed) {
        this.seed = seed;
    }

    static String time(long nanos) {
        return BigDecimal.valueOf(nanos / VirtualTime.MS, 3).toPlainString();
    }

    void add(long at, String text) {
        lines.add(new Line(at, text));
    }

    /** Equal for runs in which the same things happened at the same nanoseconds. */
    long fingerprint() {
        long hash = 0;
        for (Line line : lines) {
            hash = (hash * 31 + line.at()) * 31 + line.text().hashCode();
        }
        return hash;
    }

    /** Shows the end of the log without the single requests, and saves all of it. */
    AssertionError failure(String what, @Nullable Throwable cause) {
        Path file = Path.of("target", "simulation", "seed-" + seed + ".txt").toAbsolutePath();
        try {
            Files.createDirectories(file.getParent());
            Files.write(file, lines.stream().map(Line::toString).toList());
        } catch (IOException e) {
            throw new UncheckedIOException("seed " + seed + ": " + what, e);
        }
        List<Line> scenario =
                lines.stream().filter(line -> !line.text().startsWith("#")).toList();
        String end = scenario.subList(Math.max(0, scenario.size() - SHOWN), scenario.size()).stream()
                .map(Line::toString)
                .collect(Collectors.joining("\n"));
        return new AssertionError("seed " + seed + ": " + what + "\n" + end + "\nThe whole log: " + file, cause);
    }
}
