package io.wakeline.config.yaml;

import io.wakeline.problem.ConfigException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Finds the documents of a file, and puts the parser's errors in words that its author can act on. */
public final class YamlDocuments {
    private static final Pattern NOT_YAML = Pattern.compile("(?m)^ *+(//|```|-?\u00a0|[\\w.-]++:\u00a0)");

    private YamlDocuments() {}

    /** The document, or nothing if the file has only comments and blank lines. */
    public static Optional<YamlNode> single(Path file, String text) throws ConfigException {
        List<YamlNode> documents = all(file, text, true);
        if (documents.size() > 1) {
            int line = documents.get(1).line();
            throw new ConfigException(
                    file, line, "a second YAML document starts here; put all apps in one, without ---");
        }
        return documents.stream().findFirst();
    }

    /** Those that are not empty. */
    static List<YamlNode> all(Path file, String text, boolean strict) throws ConfigException {
        LoadSettings settings = LoadSettings.builder()
                // The size is limited already. With a smaller buffer a long value is copied again at every refill.
                .setCodePointLimit(Integer.MAX_VALUE)
                .setBufferSize(text.length() + 1)
                .build();
        try {
            return parse(file, text, settings, strict);
        } catch (ConfigException e) {
            if (text.indexOf('\t') < 0) {
                throw e;
            }
            return parse(file, YamlTabNormalizer.asSpaces(text, settings), settings, strict);
        }
    }

    private static List<YamlNode> parse(Path file, String text, LoadSettings settings, boolean strict)
            throws ConfigException {
        try {
            return new YamlNodeBuilder(file, new ParserImpl(settings, new StreamReader(settings, text)), strict)
                    .documents();
        } catch (MarkedYamlEngineException e) {
            throw explain(file, text, e);
        } catch (ReaderException e) {
            String character = Character.toString(e.getCodePoint());
            int line = YamlText.lineAt(text, text.indexOf(character));
            throw new ConfigException(file, line, "YAML does not allow the character " + character);
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw new ConfigException(file, "not valid YAML: " + e.getMessage());
        }
    }

    private static ConfigException explain(Path file, String text, MarkedYamlEngineException e) {
        int line = e.getProblemMark().map(Mark::getLine).orElse(0) + 1;
        String problem = e.getProblem();
        String context = Objects.requireNonNullElse(e.getContext(), "");
        String written = text.lines().skip(line - 1L).findFirst().orElse("");
        if (problem.contains("TAB") || written.matches(" *\t.*")) {
            return new ConfigException(file, line, "a tab is not allowed here; use spaces");
        }
        // These make the parser fail only further down, so the line that it names would mislead.
        Matcher notYaml = NOT_YAML.matcher(text);
        if (notYaml.find() && YamlText.lineAt(text, notYaml.start()) <= line) {
            String advice =
                    switch (notYaml.group().strip()) {
                        case "//" -> "a comment starts with #, not //";
                        case "```" -> "remove the ``` lines, which are Markdown";
                        default ->
                            "there is a no-break space here, as in text copied from a web page; use a plain space";
                    };
            return new ConfigException(file, YamlText.lineAt(text, notYaml.start()), advice);
        }
        if (context.contains("alias")) {
            return new ConfigException(file, line, "put quotes around a value that starts with *");
        }
        if (problem.contains("mapping values are not allowed")) {
            String advice = "check the indentation, or put quotes around a value that contains ': '";
            return new ConfigException(file, line, "unexpected ':'; " + advice);
        }
        String start = e.getContextMark()
                .map(mark -> " (" + context + " that starts on line " + (mark.getLine() + 1) + ")")
                .orElse("");
        String advice = context.contains("block") ? "; check the indentation and the quotes" : "";
        return new ConfigException(file, line, "not valid YAML: " + problem + start + advice);
    }
}
