package io.wakeline.config;

import java.nio.file.Path;

/** A mistake in a file or in {@code --set}. The message is one line, and all that the user needs to see. */
public final class ConfigException extends Exception {
    private final String text;

    ConfigException(String message) {
        text = PrintableText.of(message);
    }

    public ConfigException(Path file, String message) {
        this(file + ": " + message);
    }

    public ConfigException(Path file, int line, String message) {
        this(file + ":" + line + ": " + message);
    }

    @Override
    public String getMessage() {
        return text;
    }
}
