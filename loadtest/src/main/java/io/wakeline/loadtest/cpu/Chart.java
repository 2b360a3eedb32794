package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.MedianAndRange;
import java.util.Locale;
import java.util.Map;

/** Draws a group of bars for each load: the median, with a whisker for the range. Each group has its own scale. */
final class Chart {
    private static final int LEFT = 90;
    private static final int LONGEST = 480;
    private static final int ROW = 22;

    private Chart() {}

    static String of(Map<String, Map<String, MedianAndRange>> results) {
        StringBuilder body = new StringBuilder();
        int y = 30;
        for (Map.Entry<String, Map<String, MedianAndRange>> load : results.entrySet()) {
            y += ROW;
            body.append("<text x=\"10\" y=\"%d\" font-weight=\"bold\">%s</text>\n".formatted(y, load.getKey()));
            y += 8;
            double scale = LONGEST
                    / load.getValue().values().stream()
                            .mapToDouble(MedianAndRange::max)
                            .max()
                            .orElseThrow();
            for (Map.Entry<String, MedianAndRange> bar : load.getValue().entrySet()) {
                body.append(bar(bar.getKey(), bar.getValue(), scale, y));
                y += ROW;
            }
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="660" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="22" font-size="15">Requests for each CPU second: median and range. Longer is better.</text>
                %s</svg>
                """.formatted(y + 10, body);
    }

    private static String bar(String name, MedianAndRange summary, double scale, int y) {
        return String.format(
                Locale.ROOT,
                """
                <g transform="translate(%d %d)"><text x="-8" y="13" text-anchor="end">%s</text>\
                <rect width="%.0f" height="17" fill="%s"/><path d="M%.0f 8.5H%.0f" stroke="black"/>\
                <text x="%.0f" y="13">%,.0f</text></g>
                """,
                LEFT,
                y,
                name,
                summary.median() * scale,
                name.equals(WakelineProxy.DEFAULT.name()) ? "#3b8fd9" : "#b9c0c8",
                summary.min() * scale,
                summary.max() * scale,
                summary.max() * scale + 6,
                summary.median());
    }
}
