package io.wakeline.settings;

import static io.wakeline.settings.value.ErrorMessages.refuse;

import io.wakeline.settings.Setting.Raw;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.TextLists;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Checks what is handed to a process. Its case and its spaces are the program's business, so they are kept. */
final class ProcessValues {
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_.-]*");

    private ProcessValues() {}

    static Command command(Raw raw) {
        if (raw instanceof Raw.Items items) {
            return words(items.values());
        }
        if (!(raw instanceof Raw.Text text)) {
            throw new IllegalArgumentException("expected text or a list, not a mapping; put quotes around the command");
        }
        if (text.value().isBlank()) {
            throw new IllegalArgumentException("the command is empty");
        }
        return TextLists.unquote(text.value())
                .map(ProcessValues::words)
                .orElseGet(() -> new Command.Shell(withoutNul(text.value())));
    }

    private static Command words(List<String> words) {
        if (words.isEmpty() || words.get(0).isBlank()) {
            throw new IllegalArgumentException("the command is empty; a list starts with the program");
        }
        return new Command.Words(words.stream().map(ProcessValues::withoutNul).toList());
    }

    static String showCommand(Command command) {
        return command instanceof Command.Words words
                ? TextLists.quote(words.words())
                : ((Command.Shell) command).text();
    }

    static Map<String, String> env(Raw raw) {
        Map<String, String> env = new LinkedHashMap<>();
        if (raw instanceof Raw.Pairs pairs) {
            pairs.values().forEach((name, value) -> put(env, name, value));
        } else {
            for (String item : SettingTypes.items(raw)) {
                String[] parts = item.split("=", 2);
                if (parts.length == 1) {
                    throw refuse(item, "is not NAME=value; write a value that has a comma like [\"A=1,2\"]");
                }
                put(env, parts[0].strip(), parts[1]);
            }
        }
        return Collections.unmodifiableMap(env);
    }

    private static void put(Map<String, String> env, String name, String value) {
        if (!VARIABLE.matcher(name).matches()) {
            throw refuse(name, "is not a variable name; write it like LOG_LEVEL");
        }
        if (env.put(name, withoutNul(value)) != null) {
            throw refuse(name, "is set twice");
        }
    }

    static String showEnv(Map<String, String> env) {
        return TextLists.join(env.entrySet().stream()
                .map(pair -> pair.getKey() + "=" + pair.getValue())
                .toList());
    }

    static String withoutNul(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("a process cannot be given a NUL character");
        }
        return text;
    }
}
