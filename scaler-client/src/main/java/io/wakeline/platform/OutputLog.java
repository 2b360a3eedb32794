package io.wakeline.platform;

import io.wakeline.app.AppId;
import io.wakeline.problem.PrintableText;
import io.wakeline.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The last output of each instance that runs, and of a few that have ended. Thread-safe. */
public final class OutputLog {
    /** {@code position} orders the lines of all instances, also across a restart of Wakeline. */
    public record Line(long position, Instant at, String instance, String text) {}

    /** They are counted apart, so that neither sleeps nor the failed starts after a crash push that crash out. */
    public enum Ending {
        STOPPED,
        FAILED_TO_START,
        CRASHED
    }

    private static final String REMARK = "[wakeline] ";
    public static final int MOST_LINES = 500;
    private static final int MOST_CHARS = 64 * 1024;
    private static final int MOST_OF_AN_ENDING = 2;
    /** For all ended instances together. */
    private static final long MOST_ENDED_BYTES = 16 << 20;

    private static final int LINE_OVERHEAD_BYTES = 100;

    private final Clock clock;
    private final Map<AppId, List<InstanceOutput>> byApp = new HashMap<>();
    private final Set<InstanceOutput> ended = new LinkedHashSet<>();
    private long endedBytes;
    private long position;

    public OutputLog(Clock clock) {
        this.clock = clock;
        this.position = ChronoUnit.MICROS.between(Instant.EPOCH, clock.wall());
    }

    /** One instance's lines. Those that come after {@link #close} are dropped. */
    public final class InstanceOutput {
        private final AppId app;
        private final String instance;
        private final Deque<Line> lines = new ArrayDeque<>();
        private Optional<Line> lastDropped = Optional.empty();
        private int chars;
        private @Nullable Ending ending;

        private InstanceOutput(AppId app, String instance) {
            this.app = app;
            this.instance = instance;
        }

        /** The text must be one line with no control characters. */
        public void add(String text) {
            synchronized (OutputLog.this) {
                if (ending != null) {
                    return;
                }
                lines.addLast(new Line(++position, clock.wall(), instance, text));
                chars += text.length();
                while (lines.size() > MOST_LINES || chars > MOST_CHARS) {
                    Line oldest = lines.removeFirst();
                    chars -= oldest.text().length();
                    lastDropped = Optional.of(oldest);
                }
            }
        }

        /** Adds a line of Wakeline's own. */
        public void remark(String text) {
            add(REMARK + PrintableText.of(text));
        }

        public void close(Ending how) {
            synchronized (OutputLog.this) {
                ending = how;
                retain(this);
            }
        }

        private long bytes() {
            return 2L * chars + (lines.size() + 2L) * LINE_OVERHEAD_BYTES;
        }

        private Stream<Line> after(long from) {
            return Stream.concat(
                            lastDropped.stream()
                                    .map(gap -> new Line(
                                            gap.position(), gap.at(), instance, REMARK + "earlier lines are not kept")),
                            lines.stream())
                    .filter(line -> line.position() > from);
        }
    }

    public synchronized InstanceOutput open(AppId app, String instance) {
        InstanceOutput output = new InstanceOutput(app, instance);
        byApp.computeIfAbsent(app, first -> new ArrayList<>()).add(output);
        return output;
    }

    /** An app's lines after a position, oldest first. */
    public List<Line> read(AppId app, long after) {
        List<Line> lines = new ArrayList<>();
        synchronized (this) {
            byApp.getOrDefault(app, List.of())
                    .forEach(output -> output.after(after).forEach(lines::add));
        }
        lines.sort(Comparator.comparingLong(Line::position));
        return lines;
    }

    /** The last that an instance itself printed. Empty if its output is no longer kept. */
    public synchronized Optional<List<String>> lastLines(AppId app, String instance, int most) {
        return byApp.getOrDefault(app, List.of()).stream()
                .filter(output -> output.instance.equals(instance))
                .findFirst()
                .map(output -> output.lines.stream()
                        .map(Line::text)
                        .filter(text -> !text.startsWith(REMARK))
                        .toList())
                .map(all -> all.subList(Math.max(0, all.size() - most), all.size()));
    }

    private void retain(InstanceOutput output) {
        ended.add(output);
        endedBytes += output.bytes();
        List<InstanceOutput> alike = byApp.getOrDefault(output.app, List.of()).stream()
                .filter(other -> other.ending == output.ending)
                .toList();
        if (alike.size() > MOST_OF_AN_ENDING) {
            drop(alike.get(0));
        }
        while (endedBytes > MOST_ENDED_BYTES) {
            drop(ended.iterator().next());
        }
    }

    private void drop(InstanceOutput output) {
        ended.remove(output);
        endedBytes -= output.bytes();
        byApp.computeIfPresent(output.app, (app, its) -> its.remove(output) && its.isEmpty() ? null : its);
    }
}
