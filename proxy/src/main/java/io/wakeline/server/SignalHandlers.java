package io.wakeline.server;

import java.io.FileInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/**
 * SIGTERM, SIGINT and SIGHUP. A shutdown hook cannot see a second signal, so this uses {@code sun.misc.Signal}, which
 * the JDK keeps for the purpose (JEP 260). It goes through reflection because javac always warns about that class.
 */
final class SignalHandlers {
    private SignalHandlers() {}

    /**
     * Makes SIGHUP run {@code reload}. One that comes because the terminal has closed still runs {@code stop}, or
     * Wakeline would live on unseen with its ports.
     */
    static void onHangUp(Runnable reload, Runnable stop) {
        boolean hadTerminal = hasTerminal();
        handle("HUP", () -> (hadTerminal && !hasTerminal() ? stop : reload).run());
    }

    private static boolean hasTerminal() {
        try {
            new FileInputStream("/dev/tty").close();
            return true;
        } catch (IOException none) {
            return false;
        }
    }

    /** Completes with the name of the first signal. Any later one runs {@code again}. */
    static CompletableFuture<String> first(Runnable again) {
        CompletableFuture<String> first = new CompletableFuture<>();
        for (String name : List.of("TERM", "INT")) {
            handle(name, () -> {
                if (!first.complete(name)) {
                    again.run();
                }
            });
        }
        // A closing terminal can send several.
        handle("HUP", () -> first.complete("HUP"));
        return first;
    }

    private static void handle(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = java.lang.reflect.Proxy.newProxyInstance(
                    SignalHandlers.class.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        action.run();
                        return null;
                    });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
        } catch (ReflectiveOperationException e) {
            LoggerFactory.getLogger(SignalHandlers.class)
                    .warn("SIG{} will stop Wakeline without a drain: {}", name, e.toString());
        }
    }
}
