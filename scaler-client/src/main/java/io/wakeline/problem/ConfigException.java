package io.wakeline.problem;

import java.nio.file.Path;

/** A mistake in a file or in {@code --set}. The message is one line, and all that the user needs to see. */
public final class ConfigException extends Exception {
    private final transient Problem problem;

    public ConfigException(String where, String message) {
        problem = new Problem(PrintableText.of(where), PrintableText.of(message), Problem.Kind.ERROR);
    }

    public ConfigException(Path file, String message) {
        this(file.toString(), message);
    }

    public ConfigException(Path file, int line, String message) {
        this(file + ":" + line, message);
    }

    public Problem problem() {
        return problem;
    }

    @Override
    public String getMessage() {
        return problem.toString();
    }
}
