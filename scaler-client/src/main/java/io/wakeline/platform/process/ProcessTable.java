package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The machine's living processes. It reads {@code /proc} where there is one, because {@link ProcessHandle} knows
 * neither sessions nor environments, and takes a zombie for alive.
 */
final class ProcessTable {
    private static final boolean PROC = new File("/proc/self/stat").exists();
    private static final long NO_SESSION = -1;
    private static final long OWN_START =
            find(ProcessHandle.current().pid()).map(ProcessInfo::started).orElse(0L);

    /** A process. {@code started} tells it from a later one with the same pid. */
    record ProcessInfo(long pid, long parent, long session, long started) {
        boolean alive() {
            return find(pid).filter(now -> now.started == started).isPresent();
        }

        /** Whether it is no older than this JVM and was started with this {@code NAME=value}, or a longer value. */
        boolean hasVariableStarting(String variable) {
            return PROC && started >= OWN_START && read(pid, "environ").contains(variable);
        }

        /** The first word of its command line, without the folder. For a script that is its interpreter. */
        String program() {
            String line = PROC
                    ? read(pid, "cmdline")
                    : handle().flatMap(handle -> handle.info().command()).orElse("");
            // A program that sets its title, such as "npm start", parts the words with spaces.
            String first = line.split("\0", 2)[0];
            return first.substring(first.startsWith("/") ? first.lastIndexOf('/') + 1 : 0)
                    .split(" ", 2)[0];
        }

        /** The text of proc_pid_status(5), or none. */
        String status() {
            return read(pid, "status");
        }

        /** Whether its standard input is known to be {@code /dev/null}. */
        boolean hasNullInput() {
            try {
                return Files.readSymbolicLink(Path.of("/proc/" + pid + "/fd/0")).equals(Path.of("/dev/null"));
            } catch (IOException goneOrAnotherUsers) {
                return false;
            }
        }

        void terminate() {
            handle().ifPresent(ProcessHandle::destroy);
        }

        void kill() {
            handle().ifPresent(ProcessHandle::destroyForcibly);
        }

        private Optional<ProcessHandle> handle() {
            return ProcessHandle.of(pid).filter(handle -> alive());
        }
    }

    private ProcessTable() {}

    static List<ProcessInfo> all() {
        if (!PROC) {
            return ProcessHandle.allProcesses().map(ProcessTable::portable).toList();
        }
        return Stream.of(Objects.requireNonNullElse(new File("/proc").list(), new String[0]))
                .filter(name -> Character.isDigit(name.charAt(0)))
                .flatMap(name -> find(Long.parseLong(name)).stream())
                .toList();
    }

    static Optional<ProcessInfo> find(long pid) {
        if (!PROC) {
            return ProcessHandle.of(pid).map(ProcessTable::portable);
        }
        // proc_pid_stat(5). The name may hold spaces and brackets, so fields count from its end: index 0 is field 3.
        String stat = read(pid, "stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        if (fields.length < 20) {
            return Optional.empty();
        }
        // A process shows as a zombie once its first thread ends, while the others may still hold its port.
        boolean dead = "ZX".contains(fields[0]) && Long.parseLong(fields[17]) <= 1;
        return dead
                ? Optional.empty()
                : Optional.of(new ProcessInfo(
                        pid, Long.parseLong(fields[1]), Long.parseLong(fields[3]), Long.parseLong(fields[19])));
    }

    private static ProcessInfo portable(ProcessHandle handle) {
        return new ProcessInfo(
                handle.pid(),
                handle.parent().map(ProcessHandle::pid).orElse(0L),
                NO_SESSION,
                handle.info().startInstant().map(Instant::toEpochMilli).orElse(0L));
    }

    private static String read(long pid, String file) {
        try (InputStream in = new FileInputStream("/proc/" + pid + "/" + file)) {
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (IOException goneOrAnotherUsers) {
            return "";
        }
    }
}
