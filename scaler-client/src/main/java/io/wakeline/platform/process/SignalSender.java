package io.wakeline.platform.process;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends the signals that the JDK cannot, through one shell that stays running. Starting a process for each would add
 * milliseconds to every resume. The shell ends with the JVM, when its input does. Thread-safe.
 */
final class SignalSender {
    private static final String SCRIPT = "while read -r signal pids; do kill -s \"$signal\" $pids; echo; done";

    private @Nullable Process shell;

    /** Returns once the signal has been sent to those of the processes that can be signalled, in their order. */
    synchronized void send(String signal, Collection<Long> pids) throws IOException {
        String line = pids.stream().map(String::valueOf).collect(Collectors.joining(" ", signal + " ", "\n"));
        try {
            run(line);
        } catch (IOException killed) {
            shell = null;
            run(line);
        }
    }

    private void run(String line) throws IOException {
        if (shell == null) {
            shell = new ProcessBuilder(
                            Executables.detached(List.of(Executables.SHELL, "-c", SCRIPT, "wakeline-signals")))
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        }
        shell.getOutputStream().write(line.getBytes(StandardCharsets.US_ASCII));
        shell.getOutputStream().flush();
        if (shell.getInputStream().read() < 0) {
            throw new IOException("the shell that sends signals has ended");
        }
    }
}
