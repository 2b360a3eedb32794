package io.wakeline.tools.status;

import io.wakeline.problem.PrintableText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Aligned columns. The last is not padded, and no cell can hold a line break or a terminal's escape. */
public final class TextTable {
    private final List<List<String>> rows = new ArrayList<>();

    public TextTable row(Object... cells) {
        rows.add(Stream.of(cells)
                .map(cell -> PrintableText.of(String.valueOf(cell)))
                .toList());
        return this;
    }

    public String text(String indent) {
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        rows.forEach(row -> IntStream.range(0, row.size())
                .forEach(i -> widths[i] = Math.max(widths[i], row.get(i).length())));
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            text.append(indent).append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
