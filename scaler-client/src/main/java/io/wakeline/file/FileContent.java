package io.wakeline.file;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * What a file held, or why it could not be read.
 *
 * @param bytes one char for each byte, as in ISO 8859-1. Empty unless the file was read
 * @param error the system's own message, if it gave one
 */
public record FileContent(Status status, String bytes, String error) {
    /** Whether the file was read. Each user of a file words the failures for its own readers. */
    public enum Status {
        READ,
        MISSING,
        DENIED,
        FOLDER,
        /** A pipe or a device, which only {@link PolledFile} refuses. */
        STREAM,
        TOO_LARGE,
        FAILED
    }

    public static FileContent read(Path file, int mebibytes) {
        if (Files.isDirectory(file)) {
            return new FileContent(Status.FOLDER, "", "");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, mebibytes);
        } catch (IOException e) {
            return failed(e);
        }
    }

    public static FileContent read(InputStream in, int mebibytes) throws IOException {
        byte[] bytes = in.readNBytes((mebibytes << 20) + 1);
        return bytes.length > mebibytes << 20
                ? new FileContent(Status.TOO_LARGE, "", "")
                : new FileContent(Status.READ, new String(bytes, StandardCharsets.ISO_8859_1), "");
    }

    public static FileContent failed(IOException e) {
        Status status = e instanceof NoSuchFileException
                ? Status.MISSING
                : e instanceof AccessDeniedException ? Status.DENIED : Status.FAILED;
        return new FileContent(status, "", String.valueOf(e.getMessage()));
    }

    /** A record's own would print a key or a secret. */
    @Override
    public String toString() {
        return status.name();
    }
}
