package io.wakeline.tools.simulate;

import io.wakeline.problem.ConfigException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.XmlStreamReader;
import org.jspecify.annotations.Nullable;

/** Reads a trace line by line, keeps the line number for errors, and reports progress through a long file. */
final class TraceLines {
    private static final long PROGRESS_NANOS = 2_000_000_000;

    private final Path name;
    private final BufferedReader reader;
    private final long size;
    private final Consumer<String> progress;
    private long read;
    private long reportedAt = System.nanoTime();
    private int number;
    private int firstNumber;
    private int given;
    private @Nullable String last;

    /** {@code size} is in bytes, or 0 if that is not known. */
    TraceLines(Path name, InputStream in, long size, Consumer<String> progress) throws IOException {
        BufferedInputStream bytes = new BufferedInputStream(in);
        bytes.mark(2);
        boolean gzip = bytes.read() == 0x1f;
        bytes.reset();
        this.name = name;
        this.size = gzip ? 0 : size;
        this.progress = progress;
        // Despite its name it reads any text: by its byte order mark, or as UTF-8. A log's bad bytes are replaced.
        this.reader = new BufferedReader(XmlStreamReader.builder()
                .setInputStream(gzip ? new GZIPInputStream(bytes) : bytes)
                .get());
    }

    /** Null at the end. Blank lines and those that start with # are passed over. */
    @Nullable
    String next() throws ConfigException {
        for (String line = read(); line != null; line = read()) {
            number++;
            read += line.length() + 1;
            progress(() -> number + " lines read" + (size > 0 ? ", " + Math.min(99, 100 * read / size) + "%" : ""));
            String text = line.replace("\ufeff", "").replace('\u00a0', ' ').strip();
            if (!text.isEmpty() && !text.startsWith("#")) {
                firstNumber = given++ == 0 ? number : firstNumber;
                last = text;
                return text;
            }
        }
        last = null;
        return null;
    }

    /** What {@link #next} gave last. */
    @Nullable
    String last() {
        return last;
    }

    /** How many lines {@link #next} has given. */
    int given() {
        return given;
    }

    int number() {
        return number;
    }

    int firstNumber() {
        return firstNumber;
    }

    void report(String message) {
        progress.accept(message);
    }

    /** Reports this, unless progress was reported a moment ago. */
    void progress(Supplier<String> message) {
        if (System.nanoTime() - reportedAt > PROGRESS_NANOS) {
            reportedAt = System.nanoTime();
            progress.accept(message.get());
        }
    }

    private @Nullable String read() throws ConfigException {
        try {
            return reader.readLine();
        } catch (IOException e) {
            throw mistake("cannot be read past this line: " + e.getMessage());
        }
    }

    ConfigException mistake(String message) {
        return new ConfigException(name, Math.max(1, number), message);
    }
}
