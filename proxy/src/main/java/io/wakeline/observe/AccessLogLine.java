package io.wakeline.observe;

import io.wakeline.app.RevisionId;
import io.wakeline.exchange.CompletedRequest;
import io.wakeline.settings.value.ErrorMessages;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** One line of the access log. Every text in it is cut to a bounded length, and cannot end the line or its field. */
record AccessLogLine(
        Instant arrived,
        String client,
        String method,
        String host,
        String target,
        String userAgent,
        CompletedRequest completed) {
    private static final int MAX_LENGTH = 1024;

    AccessLogLine {
        client = truncate(client);
        method = truncate(method);
        host = truncate(host);
        target = truncate(target);
        userAgent = truncate(userAgent);
    }

    /** About how much memory it keeps. */
    int bytes() {
        return 300 + client.length() + method.length() + host.length() + target.length() + userAgent.length();
    }

    private static String truncate(String text) {
        return ErrorMessages.shorten(text, MAX_LENGTH);
    }

    private Map<String, Object> fields() {
        RevisionId id = Objects.requireNonNullElseGet(completed.revision(), () -> RevisionId.of("", "", ""));
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("time", arrived.truncatedTo(ChronoUnit.MILLIS).toString());
        fields.put("namespace", id.app().namespace());
        fields.put("app", id.app().name());
        fields.put("revision", id.name());
        fields.put("outcome", completed.outcome().label());
        fields.put("status", completed.status());
        fields.put("totalMs", millis(completed.total()));
        fields.put("holdMs", millis(completed.held()));
        fields.put("connectMs", millis(completed.connect()));
        fields.put("responseMs", millis(completed.response()));
        fields.put("ignored", completed.ignored());
        fields.put("instance", completed.instance());
        fields.put("method", method);
        fields.put("host", host);
        fields.put("path", target);
        fields.put("client", client);
        fields.put("userAgent", userAgent);
        return fields;
    }

    private static BigDecimal millis(long nanos) {
        return BigDecimal.valueOf(nanos / 1000, 3);
    }

    String json() {
        StringJoiner line = new StringJoiner(",", "{", "}\n");
        fields().forEach((key, value) ->
                line.add('"' + key + "\":" + (value instanceof String text ? quoted(text) : value)));
        return line.toString();
    }

    String text() {
        StringJoiner line = new StringJoiner(" ", "", "\n");
        fields().forEach((key, value) ->
                line.add(key + "=" + (value instanceof String text && !isWord(text) ? quoted(text) : value)));
        return line.toString();
    }

    private static boolean isWord(String text) {
        return !text.isEmpty() && text.chars().allMatch(c -> c > ' ' && c <= '~' && c != '"' && c != '\\' && c != '=');
    }

    /** A JSON string of printable ASCII, which no terminal acts on. */
    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~') {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
