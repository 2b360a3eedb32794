package io.wakeline.tools.simulate;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The Azure Functions format: a row for each app, and after the columns that name it, one for each minute's calls. */
final class AzureTraceReader {
    private static final Pattern MINUTE = Pattern.compile("\\d{1,9}");
    private static final Pattern COUNT = Pattern.compile("\\d{1,18}(\\.0*)?");

    private AzureTraceReader() {}

    static boolean startsWith(String header) {
        List<String> cells = cells(header, separator(header));
        return cells.size() > 1 && !header.matches("[\\d{].*|time=.*");
    }

    static void read(String header, TraceLines lines, Consumer<AppRequests> apps) throws ConfigException {
        char separator = separator(header);
        List<String> names = cells(header, separator);
        long[] minutes = names.stream()
                .mapToLong(name -> MINUTE.matcher(name).matches() ? Long.parseLong(name) : -1)
                .toArray();
        int first = IntStream.range(0, minutes.length)
                .filter(i -> minutes[i] >= 0)
                .findFirst()
                .orElseThrow(() ->
                        lines.mistake("expected a header that ends with the numbers of the minutes, such as App,1,2,3"
                                + WebServerLogReader.UNKNOWN_FORMAT));
        for (int i = first; i < minutes.length; i++) {
            if (minutes[i] < 0) {
                throw lines.mistake("column " + (i + 1) + ": " + ErrorMessages.quote(names.get(i))
                        + " is not the number of a minute");
            }
        }
        if (first > 1 && names.get(first - 1).matches("(?i)nan|n/a|inf.*|#.*|.*\\p{Nd}.*|")) {
            throw lines.mistake("column " + first + ": " + ErrorMessages.quote(names.get(first - 1))
                    + " is neither a name nor the number of a minute");
        }
        long horizon = (Arrays.stream(minutes).max().orElseThrow() + 1) * 60_000;
        for (String line = lines.next(); line != null; line = lines.next()) {
            List<String> cells = cells(line, separator);
            if (cells.stream().allMatch(String::isEmpty)) {
                continue;
            }
            if (cells.size() != names.size()) {
                throw lines.mistake("this row has " + cells.size() + " columns, and the header " + names.size());
            }
            AppRequests calls = new AppRequests();
            calls.horizon = horizon;
            for (int i = 0; i < minutes.length; i++) {
                String cell = cells.get(i);
                if (minutes[i] >= 0 && !cell.equals("0")) {
                    if (!COUNT.matcher(cell).matches()) {
                        throw lines.mistake("minute " + minutes[i] + ": " + ErrorMessages.quote(cell)
                                + " is not a number of calls");
                    }
                    if (Double.parseDouble(cell) > 0) {
                        calls.add(minutes[i] * 60_000, minutes[i] * 60_000);
                    }
                }
            }
            apps.accept(calls.sorted());
        }
    }

    private static char separator(String header) {
        return header.contains(",") ? ',' : header.contains(";") ? ';' : '\t';
    }

    private static List<String> cells(String line, char separator) {
        List<String> cells = new ArrayList<>();
        boolean quoted = false;
        int from = 0;
        for (int i = 0; i <= line.length(); i++) {
            if (i == line.length() || (line.charAt(i) == separator && !quoted)) {
                cells.add(line.substring(from, i).replace("\"", "").strip());
                from = i + 1;
            } else if (line.charAt(i) == '"') {
                quoted = !quoted;
            }
        }
        return cells;
    }
}
