package io.wakeline.tools.simulate;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import io.wakeline.settings.value.ErrorMessages;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One line of the access log of nginx, ingress-nginx, Traefik or Caddy, with its times in milliseconds.
 *
 * @param app empty if the server had no app for it
 */
record WebServerLogLine(String app, long begin, long end) {
    /** What comes before it varies: a user's name may have spaces, and a log collector may add a prefix. */
    private static final Pattern COMMON_LOG =
            Pattern.compile(" \\[(\\d\\d/\\w{3}/\\d{4}:\\d\\d:\\d\\d:\\d\\d [+-]\\d{4})] \"");

    /** The count of requests, the router, the server's URL and the duration. */
    private static final Pattern TRAEFIK = Pattern.compile(" \\d++ \"([^\"]*+)\" (?:\"[^\"]*+\"|-) (\\d{1,12})ms$");

    /** After the user agent: the request's length, its seconds and the upstream. */
    private static final Pattern INGRESS_NGINX = Pattern.compile("\" \\d++ (\\d{1,9}\\.\\d{3}) \\[([^] ]*+)] \\[");

    private static final Pattern PORT = Pattern.compile(":\\d{1,5}$");

    /** Empty for any other line. Throws an {@link IllegalArgumentException} for a request whose times are unreadable. */
    static Optional<WebServerLogLine> parse(String line) {
        if (line.startsWith("{")) {
            return json(line);
        }
        Matcher common = COMMON_LOG.matcher(line);
        if (!common.find()) {
            return Optional.empty();
        }
        long time = TimestampParser.parseCommonLog(common.group(1));
        Matcher traefik = TRAEFIK.matcher(line);
        if (traefik.find(common.end())) {
            return Optional.of(traefik(traefik.group(1), time, Long.parseLong(traefik.group(2))));
        }
        // nginx logs the time at which a request ends.
        Matcher ingress = INGRESS_NGINX.matcher(line);
        if (ingress.find(common.end())) {
            String upstream = ingress.group(2).equals("upstream-default-backend") ? "" : ingress.group(2);
            return Optional.of(new WebServerLogLine(
                    upstream, time - Math.round(1000 * Double.parseDouble(ingress.group(1))), time));
        }
        return Optional.of(new WebServerLogLine("nginx", time, time));
    }

    private static Optional<WebServerLogLine> json(String line) {
        JsonObject fields;
        try {
            fields = new JsonObject(line);
        } catch (DecodeException e) {
            return Optional.empty();
        }
        if (fields.containsKey("StartUTC")) {
            return Optional.of(traefik(
                    text(fields, "RouterName"),
                    TimestampParser.parse(text(fields, "StartUTC")),
                    millis(fields, "Duration", 1e-6)));
        }
        // Caddy's error log has the request and its duration too.
        return text(fields, "logger").startsWith("http.log.access") ? Optional.of(caddy(fields)) : Optional.empty();
    }

    private static WebServerLogLine traefik(String router, long begin, long took) {
        return new WebServerLogLine(
                router.equals("-") || router.endsWith("@internal") ? "" : router, begin, begin + took);
    }

    private static WebServerLogLine caddy(JsonObject fields) {
        long took = millis(fields, "duration", 1000);
        long end = TimestampParser.parse(
                fields.getValue("ts") instanceof Double seconds && Double.isFinite(seconds)
                        ? BigDecimal.valueOf(seconds)
                                .setScale(3, RoundingMode.HALF_UP)
                                .toPlainString()
                        : text(fields, "ts"));
        String host = fields.getValue("request") instanceof JsonObject request ? text(request, "host") : "";
        // No handler has written an answer, as for a host that is no site's.
        boolean unhandled = (fields.getValue("status") instanceof Number status && status.intValue() == 0)
                || text(fields, "msg").equals("NOP");
        return new WebServerLogLine(
                unhandled ? "" : PORT.matcher(host).replaceFirst("").toLowerCase(Locale.ROOT), end - took, end);
    }

    private static String text(JsonObject fields, String name) {
        return Objects.toString(fields.getValue(name), "");
    }

    private static long millis(JsonObject fields, String name, double perUnit) {
        if (!(fields.getValue(name, 0) instanceof Number number)) {
            throw new IllegalArgumentException(
                    name + ": " + ErrorMessages.quote(text(fields, name)) + " is not a number");
        }
        return Math.round(Math.max(0, Math.min(number.doubleValue() * perUnit, 1e12)));
    }
}
