package io.wakeline.config;

import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.PrintableText;
import io.wakeline.problem.Problem;
import io.wakeline.time.DaemonThreads;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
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
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    static final int POLLS_IF_TRUNCATED = 5;
    // A refused file can become good without changing, as when the missing folder is made.
    static final int POLLS_BETWEEN_RETRIES = 8;

    private final Path file;
    private final ConfigSource source;
    private final Consumer<Config> onChange;
    private final PolledFile polled;
    private final ScheduledThreadPoolExecutor thread =
            new ScheduledThreadPoolExecutor(1, new DaemonThreads("wakeline-config"));
    private Config current;
    private List<Problem> currentProblems;
    private FileContent tried;
    private @Nullable String refusal;
    private boolean envFileChanged;
    private boolean settling;
    private int pollsSinceTry;

    private volatile List<Problem> problems;

    /** Takes the source over, whose config is the one in force. */
    public ConfigWatcher(ConfigSource source, Consumer<Config> onChange) {
        this.file = source.file;
        this.source = source;
        this.onChange = onChange;
        polled = new PolledFile(file, ConfigFile.MOST_MEBIBYTES, 2, POLLS_IF_TRUNCATED);
        thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        current = source.config();
        tried = source.content();
        currentProblems = current.problems();
        problems = currentProblems;
    }

    /** Starts polling. An edit made since the initial config was read counts as a change. */
    public void start() {
        if (!polled.isStream()) {
            thread.execute(this::pollAndRepeat);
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
                    source.refresh();
                    attempt(polled.readNow());
                }
            });
        } catch (RejectedExecutionException closed) {
            LOG.info("{} is not read again, because Wakeline is stopping", file);
        }
    }

    /** Counts from a poll's start, so that reading ahead adds no delay. A fixed rate would bunch polls after a slow one. */
    private void pollAndRepeat() {
        long due = System.nanoTime() + POLL_NANOS;
        poll();
        thread.schedule(this::pollAndRepeat, due - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    void poll() {
        boolean envFilesRested = !source.envFileSettling();
        envFileChanged |= source.pollEnvFiles();
        Optional<FileContent> settled = polled.poll();
        if (settled.isEmpty() && !settling) {
            source.readAhead(polled.latest());
        } else if (settled.isPresent() && settling) {
            source.settledOn(settled.get());
        }
        settling = settled.isEmpty();
        // An env file that was saved just after the config gets one poll to catch up, so that the two apply together.
        if (settled.isPresent() && !(envFilesRested && source.envFileSettling()) && isWorthTrying(settled.get())) {
            attempt(settled.get());
        }
    }

    private boolean isWorthTrying(FileContent content) {
        return envFileChanged
                || !content.equals(tried)
                || (refusal != null && ++pollsSinceTry >= POLLS_BETWEEN_RETRIES);
    }

    private void attempt(FileContent content) {
        tried = content;
        envFileChanged = false;
        pollsSinceTry = 0;
        try {
            Config next = source.read(content);
            source.dropUnusedEnvFiles();
            if (!next.equals(current)) {
                onChange.accept(next);
                LOG.info("Reloaded {}", file);
                List<Problem> found = next.problems();
                Problem.added(currentProblems, found).forEach(problem -> LOG.warn("{}", problem));
                current = next;
                currentProblems = found;
            } else if (refusal != null) {
                LOG.info("{} is valid again", file);
            }
            refusal = null;
            problems = currentProblems;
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
        problems = Stream.concat(Stream.of(new Problem(file.toString(), message)), currentProblems.stream())
                .toList();
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
