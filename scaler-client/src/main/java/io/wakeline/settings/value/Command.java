package io.wakeline.settings.value;

import java.util.List;

/** What a local app runs. */
public sealed interface Command {
    /** Text for {@code sh -c}. */
    record Shell(String text) implements Command {}

    /** A program and its arguments, run as they are except that {@code $PORT} is replaced. */
    record Words(List<String> words) implements Command {}
}
