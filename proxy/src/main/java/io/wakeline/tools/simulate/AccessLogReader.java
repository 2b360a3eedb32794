package io.wakeline.tools.simulate;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** A line for each request: Wakeline's access log in either form, or a bare timestamp. */
final class AccessLogReader {
    private static final Pattern FIELD = Pattern.compile("\\G(\\w+)=(\"(?:[^\"\\\\]++|\\\\.)*+\"|[^ \"]*+)(?: +|\\z)");

    /** A line of Wakeline's other log, which may have gone to the same place. */
    private static final Pattern EVENT = Pattern.compile("[\\d-]{10} [\\d:.]{12} (INFO|WARN|ERROR) .*");

    private static final Set<String> NEVER_WAKE = Set.of("ignored", "no-route");

    private final RequestsByApp byApp = new RequestsByApp();

    /** Whether it has read a request, which settles that the trace is of this kind. */
    boolean hasRequests() {
        return !byApp.isEmpty();
    }

    void read(String first, TraceLines lines, Consumer<AppRequests> apps) throws ConfigException {
        // One number that also reads as a date is a coincidence. If all do, they are probably dates.
        ConfigException ambiguity = null;
        boolean unambiguous = false;
        for (String line = first; line != null; line = lines.next()) {
            try {
                if (line.startsWith("{") || line.startsWith("time=")) {
                    logged(line.startsWith("{") ? new JsonObject(line) : fields(line));
                } else if (!EVENT.matcher(line).matches()) {
                    long time = TimestampParser.parse(line);
                    byApp.add("", time, time);
                    unambiguous = unambiguous || !TimestampParser.ambiguous(line);
                    if (!unambiguous && ambiguity == null) {
                        ambiguity = lines.mistake(
                                ErrorMessages.quote(line) + " may be a date or a number of seconds; write a"
                                        + " date like 2026-03-01T10:15:00Z, or seconds with .0 after them");
                    }
                }
            } catch (DecodeException | NumberFormatException e) {
                throw lines.mistake("this is not a whole line of Wakeline's access log"
                        + (hasRequests() ? "" : WebServerLogReader.UNKNOWN_FORMAT));
            } catch (IllegalArgumentException e) {
                throw lines.mistake(e.getMessage() + (hasRequests() ? "" : WebServerLogReader.UNKNOWN_FORMAT));
            }
        }
        if (!unambiguous && ambiguity != null) {
            throw ambiguity;
        }
        byApp.forEach(apps);
    }

    private static JsonObject fields(String line) {
        JsonObject fields = new JsonObject();
        FIELD.matcher(line)
                .results()
                .forEach(field -> fields.put(field.group(1), field.group(2).replace("\"", "")));
        return fields;
    }

    private void logged(JsonObject line) {
        UnaryOperator<String> field = name -> Objects.toString(line.getValue(name), "");
        if (line.containsKey("level") && line.containsKey("message")) {
            return;
        }
        // The hold is left out, since the replay adds its own cold starts.
        double took = Double.parseDouble(field.apply("totalMs")) - Double.parseDouble(field.apply("holdMs"));
        long time = TimestampParser.parse(field.apply("time"));
        if (!field.apply("app").isEmpty()
                && !field.apply("ignored").equals("true")
                && !NEVER_WAKE.contains(field.apply("outcome"))) {
            long end = time + Math.round(Math.max(0, Math.min(took, 1e12)));
            byApp.add(field.apply("namespace") + "/" + field.apply("app"), time, end);
        }
    }
}
