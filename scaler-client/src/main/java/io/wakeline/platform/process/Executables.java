package io.wakeline.platform.process;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds programs, and wraps one in another. Users' words are always arguments, never part of a script's text. */
final class Executables {
    static final String SHELL = "/bin/sh";
    static final String PATH = Objects.requireNonNullElse(System.getenv("PATH"), "/usr/bin:/bin");

    // Both execute the program in place, so the pid that the JVM knows is the program's own. Without setsid it stays
    // in the terminal's group, and ignores the terminal's signals instead.
    private static final List<String> DETACH = find("setsid", new File("."), PATH)
            .map(setsid -> List.of(setsid.getAbsolutePath()))
            .orElse(List.of(SHELL, "-c", "trap '' INT QUIT HUP; exec \"$@\"", "sh"));

    // The JVM's children start with QUIT blocked, and with INT ignored if a script ran Wakeline in the background. A
    // shell cannot undo either, so a stop-signal would not arrive. GNU env can, since version 8.31.
    private static final List<String> RESET_SIGNALS = find("env", new File("."), PATH)
            .map(env -> List.of(env.getAbsolutePath(), "--default-signal"))
            .filter(env -> succeeds(join(env, List.of(SHELL, "-c", ":"))))
            .orElse(List.of());

    private Executables() {}

    /** Runs the words in a session of their own, and with no signal ignored or blocked, as far as the system can. */
    static List<String> detached(List<String> words) {
        return join(RESET_SIGNALS, join(DETACH, words));
    }

    /** Runs the words once a line arrives on standard input. */
    static List<String> afterInputLine(List<String> words) {
        return join(List.of(SHELL, "-c", "read -r _ && exec \"$@\"", "sh"), words);
    }

    static List<String> join(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    /** Behind a wrapper a missing program is only an exit code, so it is looked for beforehand. */
    static void require(String program, File dir, String path) throws IOException {
        if (!program.contains("/")) {
            if (find(program, dir, path).isEmpty()) {
                throw new IOException("the program '" + program + "' is not on the PATH");
            }
            return;
        }
        File file = resolve(dir, program);
        if (!file.exists()) {
            throw new IOException("the program " + file + " does not exist");
        }
        if (!runnable(file)) {
            throw new IOException("the program " + file + " is not executable");
        }
    }

    private static Optional<File> find(String program, File dir, String path) {
        return Stream.of(path.split(":", -1))
                .map(entry -> new File(resolve(dir, entry), program))
                .filter(Executables::runnable)
                .findFirst();
    }

    private static boolean succeeds(List<String> words) {
        try {
            Process process = new ProcessBuilder(words)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.DISCARD)
                    .start();
            return process.waitFor() == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private static File resolve(File dir, String name) {
        return name.startsWith("/") ? new File(name) : new File(dir, name);
    }

    private static boolean runnable(File file) {
        return file.isFile() && file.canExecute();
    }
}
