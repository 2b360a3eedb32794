package io.wakeline.config;

import io.wakeline.config.yaml.YamlText;
import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.PrintableText;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Settings;
import io.wakeline.time.DaemonThreads;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reloads a config file when it or one of its env files changes, and keeps the last good config through a bad edit.
 *
 * <p>The watcher's own thread owns all state and makes every call to {@code onChange}, each with a config that differs
 * from the one before. Other threads read only {@code problems}. After {@link #close} no new poll starts, but one that
 * is under way finishes.
 */
public final class ConfigWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigWatcher.class);
    private static final long POLL_MILLIS = 250;
    static final int POLLS_IF_TRUNCATED = 5;
    // A refused file can become good without changing, as when the missing folder is made.
    static final int POLLS_BETWEEN_RETRIES = 8;

    private final Path file;
    private final Settings overrides;
    private final Consumer<Config> onChange;
    private final PolledFile polled;
    private final EnvFiles envFiles = new EnvFiles();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DaemonThreads("wakeline-config"));
    private Config current;
    private @Nullable FileContent tried;
    private @Nullable String refusal;
    private boolean envFileChanged;
    private int pollsSinceTry;
    private volatile List<Problem> problems;

    public ConfigWatcher(Path file, Settings overrides, Config initial, Consumer<Config> onChange) {
        this.file = file;
        this.overrides = overrides;
        this.onChange = onChange;
        polled = new PolledFile(file, ConfigFile.MOST_MEBIBYTES, 2, POLLS_IF_TRUNCATED);
        current = initial;
        problems = initial.problems();
    }

    /** Starts polling. An edit made since the initial config was read counts as a change. */
    public void start() {
        if (!polled.isStream()) {
            thread.scheduleWithFixedDelay(this::poll, 0, POLL_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /** Why the file is refused, if it is, and the problems of the config in force. */
    public List<Problem> problems() {
        return problems;
    }

    /** Reads the files at once, since their owner says that they are complete. Any thread may call. */
    public void reload() {
        try {
            thread.execute(() -> {
                if (polled.isStream()) {
                    LOG.warn("{} is not a regular file, so it cannot be read again", file);
                } else {
                    envFiles.readNow();
                    attempt(polled.readNow());
                }
            });
        } catch (RejectedExecutionException closed) {
            LOG.info("{} is not read again, because Wakeline is stopping", file);
        }
    }

    void poll() {
        envFileChanged |= envFiles.poll();
        polled.poll().ifPresent(content -> {
            if (envFileChanged
                    || !content.equals(tried)
                    || (refusal != null && ++pollsSinceTry >= POLLS_BETWEEN_RETRIES)) {
                attempt(content);
            }
        });
    }

    private void attempt(FileContent content) {
        tried = content;
        envFileChanged = false;
        pollsSinceTry = 0;
        try {
            String text = YamlText.of(file, content, ConfigFile.MOST_MEBIBYTES);
            Config next = ConfigFile.parse(file, text, overrides, envFiles);
            envFiles.keepOnly(next);
            if (!next.equals(current)) {
                onChange.accept(next);
                LOG.info("Reloaded {}", file);
                Problem.added(current.problems(), next.problems()).forEach(problem -> LOG.warn("{}", problem));
                current = next;
            } else if (refusal != null) {
                LOG.info("{} is valid again", file);
            }
            refusal = null;
            problems = current.problems();
        } catch (ConfigException e) {
            refuse(e.getMessage());
        } catch (RuntimeException e) {
            // Letting it escape would cancel all later polls, in silence.
            refuse(PrintableText.of(file + ": could not be applied: " + e));
        }
    }

    private void refuse(String message) {
        if (!message.equals(refusal)) {
            LOG.warn("Keeping the last good settings. {}", message);
        }
        refusal = message;
        problems = Stream.concat(Stream.of(new Problem(file.toString(), message)), current.problems().stream())
                .toList();
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
