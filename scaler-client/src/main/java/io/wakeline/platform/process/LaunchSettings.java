package io.wakeline.platform.process;

import io.wakeline.platform.instance.CommandWords;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/** The settings that a running process cannot take on: a change of one makes a new generation. */
record LaunchSettings(Optional<Command> command, Map<String, String> env, String dir, Optional<Integer> fixedPort) {

    // The JDK encodes arguments and variables in this, and silently writes "?" for what does not fit.
    private static final Charset NATIVE = Runtime.version().feature() < 18
            ? Charset.defaultCharset()
            : Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

    static LaunchSettings of(Settings settings) {
        return new LaunchSettings(
                settings.get(Keys.COMMAND), settings.get(Keys.ENV), settings.get(Keys.DIR), settings.get(Keys.PORT));
    }

    /** Names this definition without revealing it, since an environment may hold secrets. */
    String digest() {
        String all = command + "\0" + new TreeMap<>(env) + "\0" + dir + "\0" + fixedPort;
        return UUID.nameUUIDFromBytes(all.getBytes(StandardCharsets.UTF_8)).toString();
    }

    static List<String> words(Command command, int port) {
        return CommandWords.of(command, Optional.of(port));
    }

    /**
     * The words that start the app.
     *
     * @throws IOException with a plain reason, if they cannot be run
     */
    List<String> checkedWords(int port, StopSettings stopping) throws IOException {
        return checked(command.isPresent() ? words(command.get(), port) : List.of(), stopping.words(port));
    }

    /** The same for another command that runs in the app's folder and environment. */
    List<String> checkedWords(Command other, int port) throws IOException {
        return checked(words(other, port), List.of());
    }

    private List<String> checked(List<String> words, List<String> runLater) throws IOException {
        if (words.isEmpty()) {
            throw new IOException("there is no command");
        }
        if (!NATIVE.newEncoder().canEncode(dir + env + words + runLater)) {
            throw new IOException("a command, env or dir has characters that " + NATIVE
                    + " lacks; run Wakeline in a UTF-8 locale, such as LC_ALL=C.UTF-8");
        }
        File folder = new File(dir);
        if (!folder.isDirectory()) {
            throw new IOException("the folder " + dir + " does not exist");
        }
        Executables.require(words.get(0), folder, env.getOrDefault("PATH", Executables.PATH));
        return words;
    }

    /** Prepares a process in the app's folder and environment, out of reach of the terminal's signals. */
    ProcessBuilder prepare(List<String> words, int port) throws IOException {
        File folder = new File(dir).getCanonicalFile();
        ProcessBuilder builder = new ProcessBuilder(Executables.detached(words))
                .directory(folder)
                .redirectErrorStream(true);
        Map<String, String> environment = builder.environment();
        environment.remove("OTEL_SERVICE_NAME"); // Or every app's spans would pass for Wakeline's.
        environment.put("PWD", folder.getPath());
        try {
            environment.putAll(env);
        } catch (IllegalArgumentException e) {
            // The JDK's message quotes the value, which may be a secret.
            throw new IOException("env has a name with '=' in it, or a NUL character", e);
        }
        environment.put("PORT", Integer.toString(port));
        return builder;
    }
}
