package io.wakeline.platform.instance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.app.RevisionId;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Turns what a process prints into lines that are safe to log. */
public final class OutputLines {
    public static final int MAX_LINE_LENGTH = 8192;

    // ECMA-48 control sequences, and the choice of character set that "tput sgr0" adds to its reset.
    private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-?]*[ -/]*[@-~]|\\e\\(B");
    // Controls but tab, Unicode's line breaks, and the marks that reverse the direction of text.
    private static final Pattern HARMFUL = Pattern.compile("[\\p{Cc}\\u2028-\\u202e\\u2066-\\u2069&&[^\\t]]");

    private OutputLines() {}

    /** The revision's name in the log. Two apps may each have a "v1". */
    public static String label(RevisionId id) {
        String app = id.app().name();
        return id.name().equals(app) ? app : app + "/" + id.name();
    }

    /** Reads to the end of the stream. A longer line than {@link #MAX_LINE_LENGTH} comes in pieces. */
    public static void read(InputStream in, Consumer<String> lines) throws IOException {
        Reader reader = new InputStreamReader(in, UTF_8);
        StringBuilder line = new StringBuilder();
        char[] buffer = new char[4096];
        for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
            for (int i = 0; i < count; i++) {
                char next = buffer[i];
                // A progress bar ends its lines with a bare carriage return.
                if (next == '\n' || next == '\r') {
                    flush(line, lines);
                    continue;
                }
                if (line.length() + (Character.isHighSurrogate(next) ? 2 : 1) > MAX_LINE_LENGTH) {
                    flush(line, lines);
                }
                line.append(next);
            }
        }
        flush(line, lines);
    }

    private static void flush(StringBuilder line, Consumer<String> lines) {
        String text = HARMFUL.matcher(COLOURS.matcher(line).replaceAll("")).replaceAll("\uFFFD");
        line.setLength(0);
        if (!text.isEmpty()) {
            lines.accept(text);
        }
    }
}
