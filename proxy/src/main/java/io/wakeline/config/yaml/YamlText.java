package io.wakeline.config.yaml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.wakeline.file.FileContent;
import io.wakeline.problem.ConfigException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Turns a YAML file, as any editor saves it, into text with no byte order mark and with Unix line ends. */
public final class YamlText {
    private YamlText() {}

    /** {@code mebibytes} is the limit that the file was read with. */
    public static String of(Path file, FileContent content, int mebibytes) throws ConfigException {
        return switch (content.status()) {
            case READ -> decode(file, content.bytes());
            case MISSING -> throw new ConfigException(file, "no such file");
            case DENIED -> throw new ConfigException(file, "no permission to read the file");
            case FOLDER -> throw new ConfigException(file, "this is a folder, not a file");
            case STREAM -> throw new ConfigException(file, "this is not a regular file");
            case TOO_LARGE -> throw tooLarge(file, mebibytes);
            case FAILED -> throw new ConfigException(file, "cannot read the file: " + content.error());
        };
    }

    static ConfigException tooLarge(Path file, int mebibytes) {
        return new ConfigException(file, "the file is larger than the limit of " + mebibytes + " MiB");
    }

    public static int lineAt(String text, int index) {
        return 1 + (int) text.chars().limit(index).filter(c -> c == '\n').count();
    }

    private static String decode(Path file, String bytes) throws ConfigException {
        // The reader knows UTF-16 only by its byte order mark. YAML 1.2, 5.2 allows none before an ASCII character.
        String mark = bytes.startsWith("\0") ? "\u00fe\u00ff" : bytes.startsWith("\0", 1) ? "\u00ff\u00fe" : "";
        YamlUnicodeReader reader = new YamlUnicodeReader(new ByteArrayInputStream((mark + bytes).getBytes(ISO_8859_1)));
        char[] chars = new char[bytes.length() + 1];
        try {
            int length = 0;
            for (int read = 0; read >= 0; read = reader.read(chars, length, chars.length - length)) {
                length += read;
            }
            return withUnixLineEnds(new String(chars, 0, length));
        } catch (IOException e) {
            // The exception has no position, but the array holds all that came before the bad byte.
            int line = lineAt(withUnixLineEnds(new String(chars)), chars.length);
            throw new ConfigException(
                    file, line, "this is not " + reader.getEncoding() + " text; save the file as UTF-8");
        }
    }

    private static String withUnixLineEnds(String text) {
        return text.replace("\r\n", "\n").replace('\r', '\n');
    }
}
