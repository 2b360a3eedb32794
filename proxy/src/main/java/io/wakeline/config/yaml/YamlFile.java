package io.wakeline.config.yaml;

import io.wakeline.file.FileContent;
import io.wakeline.problem.ConfigException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A file that a user names on the command line, before it is known whether it declares local apps or manifests. */
public final class YamlFile {
    /** A rendered chart that brings its CRDs along is often larger than a config file may be. */
    private static final int MOST_MEBIBYTES = 32;

    private static final Pattern MANIFEST = Pattern.compile("(?m)^apiVersion:");
    private static final Pattern TEMPLATE = Pattern.compile("\\{\\{-? *(\\.|\\$|include |if |toYaml )");

    /** jq prints one object after another. Within one JSON value there would be a comma between them. */
    private static final Pattern NEXT_OBJECT = Pattern.compile("(}\\s*\n)(?=\\{)");

    private final Path name;
    private final int size;
    private final String text;
    private final List<YamlNode> documents;

    private YamlFile(Path name, FileContent content) throws ConfigException {
        this.name = name;
        this.size = content.bytes().length();
        this.text = YamlText.of(name, content, MOST_MEBIBYTES);
        if (text.startsWith("//")) {
            throw new ConfigException(
                    name, 1, "a comment starts with #, not //"); // Before JSON, it would pass for a key.
        }
        try {
            String separated = text.stripLeading().startsWith("{")
                    ? NEXT_OBJECT.matcher(text.replace('\t', ' ')).replaceAll("$1--- ")
                    : text;
            this.documents = YamlDocuments.all(name, separated, false);
        } catch (ConfigException e) {
            throw MANIFEST.matcher(text).find() && TEMPLATE.matcher(text).find()
                    ? new ConfigException(
                            e.problem().object(),
                            e.problem().message() + "; if this is a Helm template, use what 'helm template' prints")
                    : e;
        }
    }

    /** {@code -} is standard input. */
    public static YamlFile read(Path file) throws ConfigException {
        return file.toString().equals("-")
                ? read(System.in)
                : new YamlFile(file, FileContent.read(file, MOST_MEBIBYTES));
    }

    /** Reads standard input. */
    public static YamlFile read(InputStream in) throws ConfigException {
        Path name = Path.of("(standard input)");
        try {
            FileContent content = FileContent.read(in, MOST_MEBIBYTES);
            if (content.status() == FileContent.Status.READ && content.bytes().isEmpty()) {
                throw new ConfigException(name, "there is nothing to read");
            }
            return new YamlFile(name, content);
        } catch (IOException e) {
            throw new ConfigException(name, "cannot be read: " + e.getMessage());
        }
    }

    public Path name() {
        return name;
    }

    /** Those that are not empty. */
    public List<YamlNode> documents() {
        return documents;
    }

    /** Whether a document says what kind of Kubernetes object it is. */
    public boolean holdsManifests() {
        return documents.stream()
                .anyMatch(document -> document.find(List.of("apps")).isEmpty()
                        && !(document.text("kind") + document.text("apiVersion")).isEmpty());
    }

    /** For a reader whose limit on size is lower. */
    public String text(int mebibytes) throws ConfigException {
        if (size > mebibytes << 20) {
            throw YamlText.tooLarge(name, mebibytes);
        }
        return text;
    }
}
