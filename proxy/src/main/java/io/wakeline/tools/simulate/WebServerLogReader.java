package io.wakeline.tools.simulate;

import io.wakeline.problem.ConfigException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A web server's access log. In a container the server's other messages go to the same place, in free text and over
 * several lines, so what is not a request is skipped and counted.
 */
final class WebServerLogReader {
    /** Ends the message for a trace that is of no known kind. */
    static final String UNKNOWN_FORMAT = ". Nor is this the default access log of nginx, Traefik or Caddy";

    private WebServerLogReader() {}

    static boolean startsWith(String line, TraceLines lines) throws ConfigException {
        return parse(line, lines).isPresent();
    }

    /** Reads from the line that {@code lines} gave last, and tells whether any was a request. */
    static boolean read(TraceLines lines, Consumer<AppRequests> apps) throws ConfigException {
        RequestsByApp byApp = new RequestsByApp();
        int requests = 0;
        int firstSkipped = lines.given() > 1 ? lines.firstNumber() : 0;
        for (String line = lines.last(); line != null; line = lines.next()) {
            Optional<WebServerLogLine> request = parse(line, lines);
            if (request.isPresent()) {
                requests++;
                request.filter(one -> !one.app().isEmpty())
                        .ifPresent(one -> byApp.add(one.app(), one.begin(), one.end()));
            } else if (requests > 0 && line.contains("totalMs")) {
                throw lines.mistake("Wakeline's access log is mixed with a web server's; give one of them");
            } else if (firstSkipped == 0) {
                firstSkipped = lines.number();
            }
        }
        if (requests > 0 && firstSkipped > 0) {
            lines.report("skipped " + (lines.given() - requests) + " of " + lines.given()
                    + " lines, which are not requests; the first is line " + firstSkipped);
        }
        byApp.forEach(apps);
        return requests > 0;
    }

    private static Optional<WebServerLogLine> parse(String line, TraceLines lines) throws ConfigException {
        try {
            return WebServerLogLine.parse(line);
        } catch (IllegalArgumentException e) {
            throw lines.mistake(String.valueOf(e.getMessage()));
        }
    }
}
