package io.wakeline.config;

import static io.wakeline.settings.value.ErrorMessages.quote;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Finds the files and folders that settings name. */
final class WrittenPaths {
    private WrittenPaths() {}

    /**
     * Takes a path that is absolute, relative to {@code folder}, or starts with {@code ~/}.
     *
     * @throws IllegalArgumentException with a message that is fit for the user
     */
    static Path resolve(Path folder, String written) {
        try {
            String path =
                    (written + "/").startsWith("~/") ? System.getProperty("user.home") + written.substring(1) : written;
            return folder.toAbsolutePath().resolve(path).normalize();
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException(quote(written) + " is not a path here: " + e.getReason(), e);
        }
    }
}
