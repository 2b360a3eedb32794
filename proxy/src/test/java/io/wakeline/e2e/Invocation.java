package io.wakeline.e2e;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.OS;

/** A command line, to be run to its end or started as a server. Its output goes to files in its working folder. */
final class Invocation {
    /** What a command left behind. */
    record Result(int exit, String out, String err) {}

    static final Path STATE = Path.of(Jvm.jar()).toAbsolutePath().resolveSibling("state");

    private static final String LEAK_DETECTION = "-Dio.netty.leakDetection.level=paranoid";

    /** Recording each access to a buffer costs several times more than the rest, and finds no more leaks. */
    private static final String NO_ACCESS_RECORDS = "-Dio.netty.leakDetection.targetRecords=1";

    private final ProcessBuilder builder;
    private final Path out;
    private final Path err;

    Invocation(Path folder, List<String> command) throws IOException {
        out = Files.createTempFile(folder, "stdout", ".log");
        err = Files.createTempFile(folder, "stderr", ".log");
        builder = new ProcessBuilder(new ArrayList<>(command))
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        // So that the admin tokens stay out of the home folder.
        builder.environment().put("XDG_STATE_HOME", STATE.toString());
        // The JVM announces the last three on stderr, where tests count lines.
        builder.environment()
                .keySet()
                .removeIf(name -> name.matches("WAKELINE_.*|JAVA_OPTS|JAVA_TOOL_OPTIONS|(JDK)?_JAVA_OPTIONS"));
        builder.environment().put("WAKELINE_WARM_UP", "0s"); // It would take seconds of CPU from each test.
    }

    static Invocation wakeline(Path folder, String... args) throws IOException {
        return new Invocation(folder, Jvm.command(LEAK_DETECTION, NO_ACCESS_RECORDS, "-jar", Jvm.jar()))
                .withJvmFlags(Jvm.classDataFlags(Jvm.jar()))
                .with(List.of(args));
    }

    /** The jar, entered through a class of the tests. */
    static Invocation wakelineThrough(Class<?> main, Path folder) throws IOException {
        String classPath = Jvm.jar() + File.pathSeparator + Jvm.testClasses();
        return new Invocation(folder, Jvm.command(LEAK_DETECTION, NO_ACCESS_RECORDS, "-cp", classPath, main.getName()))
                .withJvmFlags(Jvm.classDataFlags(Jvm.jar()));
    }

    Invocation with(List<String> args) {
        builder.command().addAll(args);
        return this;
    }

    Invocation withJvmFlags(String... flags) {
        builder.command().addAll(1, List.of(flags));
        return this;
    }

    Invocation withoutLeakDetection() {
        builder.command().remove(LEAK_DETECTION);
        return this;
    }

    /** Sets the hard limit too, because the JVM raises the soft one to it. */
    Invocation withOpenFiles(int limit) {
        builder.command().addAll(0, List.of("sh", "-c", "ulimit -n " + limit + " && exec \"$@\"", "sh"));
        return this;
    }

    /** A build that runs under nohup would pass its deafness to SIGHUP on. It takes GNU's env. */
    Invocation hearingHangUps() {
        if (OS.LINUX.isCurrentOs()) {
            builder.command().addAll(0, List.of("env", "--default-signal=HUP"));
        }
        return this;
    }

    /** Sends standard output and error into one pipe, which the test reads or leaves unread. */
    Invocation withPipedOutput() {
        builder.redirectOutput(ProcessBuilder.Redirect.PIPE).redirectErrorStream(true);
        return this;
    }

    Invocation onFreePorts() {
        return with(List.of("--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"));
    }

    Invocation env(String name, String value) {
        builder.environment().put(name, value);
        return this;
    }

    Result run() throws IOException, InterruptedException {
        Process process = spawn();
        try {
            assertThat(process.waitFor(Waits.LIMIT.toSeconds(), SECONDS))
                    .as("%s ended", builder.command())
                    .isTrue();
            return new Result(process.exitValue(), out(), err());
        } finally {
            process.destroyForcibly();
        }
    }

    Process spawn() throws IOException {
        return builder.start();
    }

    String out() throws IOException {
        return Files.readString(out);
    }

    String err() throws IOException {
        return Files.readString(err);
    }
}
