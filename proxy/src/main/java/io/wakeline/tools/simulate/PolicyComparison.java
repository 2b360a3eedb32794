package io.wakeline.tools.simulate;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import io.wakeline.tools.status.TextTable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Several policies, played over one trace. */
public record PolicyComparison(List<PolicyReplay> replays) {
    /** Plays the file, or standard input for {@code -}. {@code progress} also hears of skipped lines. */
    public void play(Path trace, Consumer<String> progress) throws ConfigException {
        boolean piped = trace.toString().equals("-");
        Path name = piped ? Path.of("(standard input)") : trace;
        try (InputStream in = piped ? System.in : new FileInputStream(trace.toFile())) {
            TraceLines lines =
                    new TraceLines(name, in, piped ? 0 : trace.toFile().length(), progress);
            Consumer<AppRequests> apps = calls -> replays.forEach(replay -> replay.play(
                    calls,
                    done -> lines.progress(
                            () -> "replaying app " + replay.apps + ", call " + done + " of " + calls.count())));
            read(lines, apps);
            if (replays.get(0).apps == 0) {
                throw lines.mistake("there is no request to an app in it");
            }
        } catch (IOException e) {
            throw new ConfigException(
                    name, "cannot be read: " + String.valueOf(e.getMessage()).replaceFirst(".*\\((.*)\\)$", "$1"));
        }
    }

    /** The first line tells the format, unless it is a message that a web server wrote before its first request. */
    private void read(TraceLines lines, Consumer<AppRequests> apps) throws ConfigException {
        String first = lines.next();
        if (first == null) {
            return;
        }
        if (WebServerLogReader.startsWith(first, lines)) {
            WebServerLogReader.read(lines, apps);
            return;
        }
        AccessLogReader requests = new AccessLogReader();
        try {
            if (AzureTraceReader.startsWith(first)) {
                AzureTraceReader.read(first, lines, apps);
            } else {
                requests.read(first, lines, apps);
            }
        } catch (ConfigException otherFormat) {
            if (requests.hasRequests() || replays.get(0).apps > 0 || !WebServerLogReader.read(lines, apps)) {
                throw otherFormat;
            }
        }
    }

    public String json() {
        List<JsonObject> policies = replays.stream()
                .map(one -> new JsonObject()
                        .put("sleepAfter", one.policy.toString())
                        .put("apps", one.apps)
                        .put("coldStarts", one.coldStarts)
                        .put("instanceSeconds", Math.round((double) one.instanceMillis / 1000)))
                .toList();
        return JsonObject.of("policies", new JsonArray(policies)).encodePrettily() + "\n";
    }

    public String table() {
        TextTable table =
                new TextTable().row("SLEEP-AFTER", "APPS", "COLD STARTS", "AFTER THE FIRST", "INSTANCE-HOURS");
        replays.forEach(one -> table.row(
                one.policy,
                one.apps,
                one.coldStarts,
                one.coldStarts - one.firstStarts,
                String.format(Locale.ROOT, "%.2f", one.instanceHours())));
        return table.text("");
    }

    public String svg() {
        return new SvgPlot(replays).svg();
    }
}
