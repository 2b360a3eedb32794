package io.wakeline.platform.instance;

import io.wakeline.settings.value.Command;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A setting's command as the words that are run. */
public final class CommandWords {
    private static final Pattern PORT = Pattern.compile("\\$PORT(?!\\w)|\\$\\{PORT}");

    private CommandWords() {}

    /** Text goes to a shell. In a list, {@code $PORT} is replaced if there is a port. */
    public static List<String> of(Command command, Optional<Integer> port) {
        if (command instanceof Command.Shell shell) {
            return List.of("/bin/sh", "-c", shell.text());
        }
        return ((Command.Words) command)
                .words().stream()
                        .map(word -> port.map(number -> PORT.matcher(word).replaceAll(number.toString()))
                                .orElse(word))
                        .toList();
    }
}
