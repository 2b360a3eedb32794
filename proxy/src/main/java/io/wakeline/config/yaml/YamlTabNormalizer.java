package io.wakeline.config.yaml;

import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.scanner.Scanner;
import org.snakeyaml.engine.v2.scanner.ScannerImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.tokens.ScalarToken;

/**
 * YAML allows a tab wherever it only separates: after a colon, before a comment, at the end of a line, and all over
 * JSON. The parser refuses most of these.
 */
final class YamlTabNormalizer {
    // An indentation that holds a tab has no agreed depth, so it is left for the parser to refuse.
    private static final Pattern INDENTATION_OR_TAB = Pattern.compile("(?m)(^[ \t]++(?=[^#\n]))|\t");

    private YamlTabNormalizer() {}

    /** The text with a space for each tab that is neither indentation nor part of a value. */
    static String asSpaces(String text, LoadSettings settings) {
        String spaced = text.stripLeading().startsWith("{")
                ? text.replace('\t', ' ')
                : INDENTATION_OR_TAB.matcher(text).replaceAll(found -> found.group(1) == null ? " " : "$1");
        // The scanner's positions count code points.
        int[] written = text.codePoints().toArray();
        int[] result = spaced.codePoints().toArray();
        try {
            Scanner scanner = new ScannerImpl(settings, new StreamReader(settings, spaced));
            while (scanner.hasNext()) {
                if (scanner.next() instanceof ScalarToken value) {
                    int start = value.getStartMark().orElseThrow().getIndex();
                    int end = value.getEndMark().orElseThrow().getIndex();
                    System.arraycopy(written, start, result, start, end - start);
                }
            }
        } catch (YamlEngineException | IllegalArgumentException e) {
            return spaced; // Parsing it fails in the same way, and so names the real mistake.
        }
        return new String(result, 0, result.length);
    }
}
