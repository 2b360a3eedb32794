package io.wakeline.loadtest.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A new Postgres data folder, and the commands that serve and use it. */
public record Postgres(Path data) {
    /** Postgres refuses to run as root. */
    private static final List<String> AS_OWNER = System.getProperty("user.name").equals("root")
            ? List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups")
            : List.of();

    public static Postgres create(TestHarness harness) throws IOException, InterruptedException {
        Files.setPosixFilePermissions(harness.folder(), PosixFilePermissions.fromString("rwx--x--x"));
        Path parent = Files.createTempDirectory(harness.folder(), "postgres");
        Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwxrwxrwx"));
        Postgres postgres = new Postgres(parent.resolve("data"));
        run(harness, join(AS_OWNER, program("initdb"), "-Upostgres", "-Atrust", "-N", postgres.data.toString()));
        return postgres;
    }

    public List<String> server(String port) throws IOException {
        return join(AS_OWNER, program("postgres"), "-D", data.toString(), "-p", port, "-h", "127.0.0.1", "-k", "");
    }

    /** One of Postgres's clients, such as {@code psql}, for a port of loopback. */
    public static List<String> client(String name, String port, String... args) throws IOException {
        return join(
                List.of("env", "PGDATABASE=postgres", program(name), "-h", "127.0.0.1", "-p", port, "-U", "postgres"),
                args);
    }

    /** The output of a command that must succeed. */
    public static String run(TestHarness harness, List<String> command) throws IOException, InterruptedException {
        ChildProcess process = harness.start("client", command);
        if (process.awaitExit(Duration.ZERO) != 0) {
            throw process.failure(String.join(" ", command) + " failed");
        }
        return process.output();
    }

    /** Debian keeps the programs in a folder for each version, which is on nobody's PATH. */
    private static String program(String name) throws IOException {
        Path versions = Path.of("/usr/lib/postgresql");
        try (Stream<Path> folders = Files.isDirectory(versions) ? Files.list(versions) : Stream.empty()) {
            return folders.map(folder -> folder.resolve("bin").resolve(name))
                    .filter(Files::isExecutable)
                    .map(Path::toString)
                    .max(String::compareTo)
                    .orElse(name);
        }
    }

    private static List<String> join(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Stream.of(rest)).toList();
    }
}
