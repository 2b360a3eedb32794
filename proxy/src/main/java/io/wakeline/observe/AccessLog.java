package io.wakeline.observe;

import io.wakeline.exchange.CompletedRequest;
import io.wakeline.exchange.RequestObserver;
import io.wakeline.exchange.head.ConnectionInfo;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.time.DaemonThreads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A line for each request. Event loops only add to a bounded queue, and drop the line if that is full. One thread of
 * its own formats and writes, so a slow disk or a pipe that nobody reads delays no request.
 */
final class AccessLog implements RequestObserver {
    private static final Logger LOG = LoggerFactory.getLogger(AccessLog.class);

    /** About 10,000 usual lines. */
    private static final int MAX_BYTES = 4 << 20;

    private static final long PAUSE_NANOS = 20_000_000;
    private static final long WARNING_INTERVAL_NANOS = 60_000_000_000L;

    private final Queue<AccessLogLine> queue = new ConcurrentLinkedQueue<>();
    private final Semaphore capacity = new Semaphore(MAX_BYTES);
    private final LongAdder dropped = new LongAdder();
    private final Optional<Path> file;
    private final boolean json;
    private final Thread writer = new DaemonThreads("wakeline-access-log").newThread(this::keepWriting);
    private OutputStream out = new FileOutputStream(FileDescriptor.out);
    private @Nullable Object fileKey;
    private long warnedAt = System.nanoTime() - WARNING_INTERVAL_NANOS;
    private long droppedAtWarning;
    private volatile boolean closed;

    /** Appends to a file, or with none writes to standard output. */
    AccessLog(Optional<Path> file, boolean json) throws IOException {
        this.file = file;
        this.json = json;
        try {
            // Opening a named pipe waits for a reader, which only the writing thread may do.
            if (file.filter(AccessLog::isWritableStream).isEmpty()) {
                reopen();
            }
        } catch (IOException e) {
            throw new IOException("cannot write the access log " + e.getMessage(), e);
        }
        writer.start();
    }

    /** Lines that were lost, because they came faster than they could be written. */
    long dropped() {
        return dropped.sum();
    }

    @Override
    public Consumer<CompletedRequest> follow(OutboundHead outbound) {
        RequestHead request = outbound.request();
        return completed -> add(new AccessLogLine(
                Instant.now().minusNanos(completed.total()),
                outbound.client(),
                request.method().name(),
                request.authority(),
                request.target(),
                request.userAgent(),
                completed));
    }

    @Override
    public Consumer<CompletedRequest> followTcp(ConnectionInfo origin, String address) {
        return completed -> add(new AccessLogLine(
                Instant.now().minusNanos(completed.total()),
                origin.address().toString(),
                "TCP",
                address,
                "",
                "",
                completed));
    }

    @Override
    public void refused(ConnectionInfo origin, Outcome outcome, int status) {
        CompletedRequest completed = new CompletedRequest(null, "", outcome, status, false, 0, 0, 0, 0, 0);
        add(new AccessLogLine(Instant.now(), origin.address().toString(), "", "", "", "", completed));
    }

    private void add(AccessLogLine line) {
        if (capacity.tryAcquire(line.bytes())) {
            queue.add(line);
        } else {
            dropped.increment();
        }
    }

    /** In batches, so that no request has to wake this thread. */
    private void keepWriting() {
        while (!closed || !queue.isEmpty()) {
            StringBuilder batch = new StringBuilder();
            int lines = 0;
            for (AccessLogLine line; batch.length() < 64 * 1024 && (line = queue.poll()) != null; lines++) {
                capacity.release(line.bytes());
                batch.append(json ? line.json() : line.text());
            }
            if (lines == 0) {
                LockSupport.parkNanos(PAUSE_NANOS);
                continue;
            }
            String cause = "they came faster than they could be written";
            try {
                reopen();
                out.write(batch.toString().getBytes(StandardCharsets.US_ASCII));
            } catch (IOException e) {
                dropped.add(lines);
                cause = String.valueOf(e.getMessage());
            }
            if (dropped() > droppedAtWarning && System.nanoTime() - warnedAt >= WARNING_INTERVAL_NANOS) {
                warnedAt = System.nanoTime();
                droppedAtWarning = dropped();
                LOG.warn("The access log has lost {} lines: {}", droppedAtWarning, cause);
            }
        }
    }

    /** Follows a rotation that has moved the file away. */
    private void reopen() throws IOException {
        if (file.isPresent()
                && (fileKey == null || !Files.exists(file.get()) || !fileKey.equals(fileKeyOf(file.get())))) {
            OutputStream next = new FileOutputStream(file.get().toFile(), true);
            if (fileKey != null) {
                out.close();
            }
            out = next;
            fileKey = fileKeyOf(file.get());
        }
    }

    private static boolean isWritableStream(Path path) {
        return Files.isWritable(path) && !Files.isRegularFile(path) && !Files.isDirectory(path);
    }

    private static Object fileKeyOf(Path path) throws IOException {
        return Objects.requireNonNullElse(
                Files.readAttributes(path, BasicFileAttributes.class).fileKey(), path);
    }

    @Override
    public void close() {
        closed = true;
        try {
            writer.join(2000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
