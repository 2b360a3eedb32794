package io.wakeline.loadtest.memory;

import io.wakeline.loadtest.harness.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads from Linux's {@code /proc} how many bytes wait in a process's TCP sockets, in both directions. */
final class SocketQueueBytes {
    private SocketQueueBytes() {}

    static long of(ChildProcess process) throws IOException {
        Path proc = Path.of("/proc", String.valueOf(process.pid()));
        Set<String> open = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(proc.resolve("fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    open.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // It no longer counts.
                }
            }
        }
        long bytes = 0;
        for (String table : List.of("net/tcp", "net/tcp6")) {
            Path file = proc.resolve(table);
            for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
                String[] columns = line.strip().split(" +", -1);
                if (open.contains("socket:[" + columns[9] + "]")) {
                    bytes += Stream.of(columns[4].split(":", -1))
                            .mapToLong(queue -> Long.parseLong(queue, 16))
                            .sum();
                }
            }
        }
        return bytes;
    }
}
