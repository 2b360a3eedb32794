package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** Debian's Postgres, with data folders that are copies of one. */
record Postgres(Path folder, Path bin) {
    /** Postgres refuses to run as root. */
    private static final String AS_OWNER = System.getProperty("user.name").equals("root")
            ? "setpriv --reuid=postgres --regid=postgres --clear-groups "
            : "";

    static Postgres in(Path folder) throws IOException, InterruptedException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        Postgres postgres;
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            postgres = new Postgres(
                    folder, versions.max(Path::compareTo).orElseThrow().resolve("bin"));
        }
        postgres.shell(AS_OWNER + postgres.bin + "/initdb -U postgres -A trust -N template");
        return postgres;
    }

    /** An app's settings, as the guide has them. It starts only while there is no file {@code NAME.blocked}. */
    String[] settings(String name, int listen) throws IOException, InterruptedException {
        shell("cp -a template " + name);
        return new String[] {
            "hosts: none",
            "protocol: tcp",
            "listen: " + listen,
            "dir: " + folder,
            "command: while [ -e %s.blocked ]; do sleep 0.1; done; %s%s/postgres -D %s -p $PORT -k ''"
                    .formatted(name, AS_OWNER, bin, name),
            "ready-command: " + bin + "/pg_isready -h 127.0.0.1 -p $PORT -U postgres",
            "stop-signal: INT",
            "sleep-after: 1s"
        };
    }

    Path block(String name) throws IOException {
        return Files.createFile(folder.resolve(name + ".blocked"));
    }

    /** Reads its statements from standard input, unless the arguments give one. */
    Invocation psql(int port, String... args) throws IOException {
        String url = "postgres://postgres@127.0.0.1:" + port;
        return new Invocation(folder, List.of(bin + "/psql", "-XAtq", "-vON_ERROR_STOP=1", url)).with(List.of(args));
    }

    private void shell(String command) throws IOException, InterruptedException {
        Invocation.Result result = new Invocation(folder, List.of("sh", "-c", command)).run();
        assertThat(result.exit()).as(result.err()).isZero();
    }
}
