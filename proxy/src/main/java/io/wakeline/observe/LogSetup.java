package io.wakeline.observe;

import io.vertx.core.json.JsonObject;
import io.wakeline.problem.PrintableText;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.slf4j.LoggerFactory;

/** Writes the log to standard error, one line for each event. */
public final class LogSetup extends Formatter {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneId.systemDefault());

    /** Whether each event is a JSON object. */
    public static volatile boolean json;

    private static final Duration FLUSH_TIMEOUT = Duration.ofSeconds(2);

    private static volatile Optional<AsyncLogWriter> writer = Optional.empty();

    private LogSetup() {}

    /** For a command that runs to its end, and may as well wait for its reader. */
    public static void install() {
        LogManager.getLogManager().reset();
        ConsoleHandler handler = new ConsoleHandler();
        handler.setFormatter(new LogSetup());
        Logger.getLogger("").addHandler(handler);
    }

    /** For a server, whose threads must not wait for a reader. What libraries print goes the same way. */
    public static void installQueued() {
        AsyncLogWriter queue = new AsyncLogWriter(
                new FileOutputStream(FileDescriptor.err),
                lost -> LoggerFactory.getLogger(LogSetup.class)
                        .warn("The log has lost {} lines, because it was not read", lost));
        writer = Optional.of(queue);
        LogManager.getLogManager().reset();
        Logger.getLogger("").addHandler(new QueueHandler(queue));
        System.setErr(new PrintStream(new QueueStream(queue), true, Charset.defaultCharset()));
    }

    public static long dropped() {
        return writer.map(AsyncLogWriter::dropped).orElse(0L);
    }

    /** Writes bytes that were made beforehand, which needs no memory. */
    public static void write(byte[] line) {
        if (writer.isPresent()) {
            writer.get().offer(line);
        }
    }

    /** Gives the last lines a moment to get out. */
    public static void flush() {
        if (writer.isPresent()) {
            writer.get().flush(FLUSH_TIMEOUT);
        }
    }

    /** Ends the process with no clean-up. Each local instance's watchdog then stops it. */
    public static void halt(int status) {
        try {
            flush();
        } finally {
            Runtime.getRuntime().halt(status);
        }
    }

    @Override
    public String format(LogRecord event) {
        int level = event.getLevel().intValue();
        String word = level >= Level.SEVERE.intValue() ? "ERROR" : level >= Level.WARNING.intValue() ? "WARN" : "INFO";
        String message = PrintableText.of(String.valueOf(formatMessage(event)));
        StringWriter trace = new StringWriter();
        if (event.getThrown() != null) {
            event.getThrown().printStackTrace(new PrintWriter(trace));
        }
        if (!json) {
            return TIME.format(event.getInstant()) + " " + word + " ".repeat(6 - word.length()) + message + "\n"
                    + trace;
        }
        JsonObject line = new JsonObject()
                .put("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS).toString())
                .put("level", word.toLowerCase(Locale.ROOT))
                .put("message", message);
        return (event.getThrown() == null ? line : line.put("stack", trace.toString())).encode() + "\n";
    }

    private static final class QueueHandler extends Handler {
        private final AsyncLogWriter queue;
        private final LogSetup format = new LogSetup();

        QueueHandler(AsyncLogWriter queue) {
            this.queue = queue;
        }

        @Override
        public void publish(LogRecord event) {
            byte[] line = format.format(event).getBytes(Charset.defaultCharset());
            // An app's output has a thread of its own, so waiting slows only that app.
            if ("app".equals(event.getLoggerName())) {
                queue.put(line);
            } else {
                queue.offer(line);
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    private static final class QueueStream extends OutputStream {
        private final AsyncLogWriter queue;

        QueueStream(AsyncLogWriter queue) {
            this.queue = queue;
        }

        @Override
        public void write(int one) {
            queue.offer(new byte[] {(byte) one});
        }

        @Override
        public void write(byte[] bytes, int from, int length) {
            queue.offer(Arrays.copyOfRange(bytes, from, from + length));
        }
    }
}
