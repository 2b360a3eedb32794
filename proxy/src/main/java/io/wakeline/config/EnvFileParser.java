package io.wakeline.config;

import io.wakeline.config.yaml.YamlText;
import io.wakeline.problem.ConfigException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dotenv text in one pass, and expands nothing. No message quotes the text, any part of which may be a secret. */
final class EnvFileParser {
    // Text from a web page has no-break spaces, and files that were joined have byte order marks inside.
    private static final String BLANKS = " \t\u00a0\ufeff";
    private static final Pattern EXPORT = Pattern.compile("export[" + BLANKS + "]++(?!=)");
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_.-]*+");

    /** A backtick quotes for Node and runs a command in a shell. The others are a word processor's. */
    private static final String DOUBTFUL_QUOTES = "`\u2018\u2019\u201c\u201d\u201e";

    private static final String ESCAPES = "nrt\"\\$";
    private static final String ESCAPED = "\n\r\t\"\\$";

    private final Path file;
    private final String text;
    private int at;

    private EnvFileParser(Path file, String text) {
        this.file = file;
        this.text = text + "\n";
    }

    /** Takes text with Unix line ends. The last value of a name wins, as in a shell. */
    static Map<String, String> parse(Path file, String text) throws ConfigException {
        return new EnvFileParser(file, text).variables();
    }

    private Map<String, String> variables() throws ConfigException {
        if (text.indexOf('\0') >= 0) {
            throw mistake(text.indexOf('\0'), "a process cannot be given a NUL character");
        }
        Map<String, String> variables = new HashMap<>();
        while (at < text.length()) {
            if (!restOfLineIsEmpty()) {
                String name = name();
                variables.put(name, value());
            }
            at = endOfLine() + 1;
        }
        return variables;
    }

    /** Also passes the equals sign. */
    private String name() throws ConfigException {
        take(EXPORT);
        String name = take(NAME);
        skipBlanks();
        if (name.isEmpty() || text.charAt(at) != '=') {
            throw mistake(
                    at,
                    text.substring(at, endOfLine()).contains("=")
                            ? "what comes before '=' is not a variable name; write it like LOG_LEVEL"
                            : "expected NAME=value; start a comment with #, and put quotes around a value of several lines");
        }
        at++;
        return name;
    }

    private String value() throws ConfigException {
        skipBlanks();
        char first = text.charAt(at);
        if (DOUBTFUL_QUOTES.indexOf(first) >= 0) {
            throw mistake(at, "the value starts with a backtick or a curly quote; put straight quotes around it");
        }
        return first == '"' || first == '\'' ? quoted(first) : unquoted();
    }

    private String unquoted() {
        int start = at;
        int end = at;
        for (; text.charAt(at) != '\n' && !(text.charAt(at) == '#' && isBlank(at - 1)); at++) {
            end = isBlank(at) ? end : at + 1;
        }
        return text.substring(start, end);
    }

    private String quoted(char quote) throws ConfigException {
        int opening = at++;
        StringBuilder value = new StringBuilder();
        while (at < text.length() && text.charAt(at) != quote) {
            int escape = quote == '"' && text.charAt(at) == '\\' ? ESCAPES.indexOf(text.charAt(at + 1)) : -1;
            value.append(escape < 0 ? text.charAt(at) : ESCAPED.charAt(escape));
            at += escape < 0 ? 1 : 2;
        }
        if (at == text.length()) {
            throw mistake(opening, "the value's quote is never closed");
        }
        at++;
        if (!restOfLineIsEmpty()) {
            throw mistake(
                    opening,
                    lineAt(opening) == lineAt(at)
                            ? "text follows the closing quote; write a quote inside a value as \\\" between double quotes"
                            : "the value's quote is closed only in the middle of line " + lineAt(at));
        }
        return value.toString();
    }

    private boolean restOfLineIsEmpty() {
        skipBlanks();
        return text.charAt(at) == '\n' || text.charAt(at) == '#';
    }

    private String take(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(at, text.length());
        String found = matcher.lookingAt() ? matcher.group() : "";
        at += found.length();
        return found;
    }

    private void skipBlanks() {
        while (isBlank(at)) {
            at++;
        }
    }

    private boolean isBlank(int index) {
        return BLANKS.indexOf(text.charAt(index)) >= 0;
    }

    private int endOfLine() {
        return text.indexOf('\n', at);
    }

    private int lineAt(int index) {
        return YamlText.lineAt(text, index);
    }

    private ConfigException mistake(int index, String message) {
        return new ConfigException(file, lineAt(index), message);
    }
}
