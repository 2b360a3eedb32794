package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.wakeline.e2e.Invocation.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher, in a checkout of its own with spaces in its path, where a script that copies the jar plays Maven. */
@Execution(CONCURRENT)
@Tag("slow")
class LauncherIT {
    private static final Path FLAGS =
            Path.of("..", "deploy", "image", "jvm-flags.sh").toAbsolutePath();

    @TempDir
    Path folder;

    private Path checkout;
    private Path bin;

    @BeforeEach
    void layOutACheckout() throws IOException {
        checkout = folder.resolve("my checkout");
        bin = Files.createDirectory(folder.resolve("bin"));
        for (String module : List.of("proxy", "scaler-client")) {
            Files.createDirectories(checkout.resolve(module + "/src/main"));
            Files.createFile(checkout.resolve(module + "/pom.xml"));
        }
        Files.createFile(checkout.resolve("pom.xml"));
        script(checkout.resolve("wakeline"), Files.readString(Path.of("..", "wakeline")));
        Files.copy(
                FLAGS, Files.createDirectories(checkout.resolve("deploy/image")).resolve("jvm-flags.sh"));
        Files.createSymbolicLink(bin.resolve("link"), Path.of("../my checkout/wakeline"));
        script(
                bin.resolve("mvn"),
                "#!/bin/sh\necho maven ran; mkdir -p proxy/target; cp \"$JAR\" proxy/target; exit ${FAIL:-0}\n");
    }

    @Test
    void buildsOnlyWhenTheJarIsMissingOrStale() throws Exception {
        Result first = launcher().run();
        assertThat(first.err()).contains("maven ran");
        assertThat(first.out()).containsIgnoringCase("wakeline").hasLineCount(1);

        assertThat(launcher().run()).isEqualTo(new Result(0, first.out(), ""));

        Path source = Files.createFile(checkout.resolve("scaler-client/src/main/New.java"));
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(5)));
        assertThat(launcher().run().err()).contains("maven ran");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyAFlagThatNamesACollectorReplacesTheDefaultOne(boolean image) throws Exception {
        javaThatRefuses("NothingElse");
        // On a small machine the JVM would choose the serial collector by itself.
        String flags = "-Xlog:gc -XX:+AlwaysActAsServerClassMachine ";

        assertThat(start(image, "JAVA_OPTS", flags + "-XX:+UseParallelGC")).contains("Using Parallel");
        assertThat(start(image, "JAVA_OPTS", flags + "-XX:+UseCompressedOops -XX:MaxGCPauseMillis=50"))
                .contains("Using Serial");
        assertThat(start(image, "JAVA_TOOL_OPTIONS", flags + "-XX:+UseG1GC")).contains("Using G1");
    }

    /** Early builds of Java 17 lack the first flag, and those without the C2 compiler the second. */
    @ParameterizedTest
    @CsvSource({"true, TrimNativeHeapInterval", "true, InlineSmallCode", "false, InlineSmallCode"})
    void aFlagThatTheJvmRefusesIsLeftOut(boolean image, String flag) throws Exception {
        javaThatRefuses(flag);

        assertThat(start(image, "JAVA_OPTS", "")).startsWith("wakeline ");
    }

    /** With Java 25 it is an ahead-of-time cache, which that JVM refuses to have beside an archive of the user's. */
    @ParameterizedTest
    @MethodSource("jdks")
    void classesComeFromAnArchiveUnlessTheUserSaysOtherwise(String jdk) throws Exception {
        // Java 17 archives no class of a jar with a blank in its path.
        Path moved = Files.move(checkout, folder.resolve("checkout"));
        Files.delete(bin.resolve("link"));
        Files.createSymbolicLink(bin.resolve("link"), moved.resolve("wakeline"));
        Path log = folder.resolve("classes.log");
        Result archived = launcher()
                .env("JAVA_HOME", jdk)
                .env("JAVA_OPTS", "-Xlog:class+load:file=" + log)
                .run();
        assertThat(archived.out()).startsWith("wakeline ");
        assertThat(log).content().containsPattern("io.wakeline.cli.ServeFlags source: shared objects file");

        for (String flags : List.of("-Xshare:off", "-XX:+UseZGC", "-XX:+UseG1GC", "-XX:-UseCompressedOops")) {
            assertThat(launcher().env("JAVA_HOME", jdk).env("JAVA_OPTS", flags).run())
                    .as(flags)
                    .isEqualTo(new Result(0, archived.out(), ""));
        }
    }

    static Stream<String> jdks() {
        return Stream.of(System.getProperty("java.home"), System.getenv().getOrDefault("IMAGE_JDK", ""))
                .filter(jdk -> !jdk.isEmpty());
    }

    @Test
    void theSystemdUnitOutlivesAnAppThatIsKilledForMemory() throws IOException {
        assertThat(Files.readAllLines(Path.of("..", "deploy", "wakeline.service")))
                .containsSubsequence("[Service]", "OOMPolicy=continue", "[Install]");
    }

    @Test
    void aFailedBuildLeavesNoJarToBeMistakenForAFreshOne() throws Exception {
        Result result = launcher().env("FAIL", "1").run();

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("the build failed");
        assertThat(checkout.resolve("proxy/target/wakeline.jar")).doesNotExist();
    }

    @Test
    void aMissingOrOldJavaIsNamed() throws Exception {
        assertThat(launcher().env("JAVA_HOME", folder.toString()).run().err()).contains("JAVA_HOME", "no bin/java");

        script(bin.resolve("java"), "#!/bin/sh\necho 'openjdk version \"11.0.2\" 2019-01-15' >&2\n");
        Result result = launcher().env("JAVA_HOME", folder.toString()).run();

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).contains("Java 11.0.2", "17 or later").hasLineCount(1);
    }

    /** It also refuses to make a class-data archive, which takes seconds. */
    private void javaThatRefuses(String flag) throws IOException {
        script(
                bin.resolve("java"),
                "#!/bin/sh\ncase $* in *%s* | *ArchiveClasses* | *AOTCache*) echo Unrecognized VM option >&2; exit 1; esac\nexec '%s' \"$@\"\n"
                        .formatted(flag, Jvm.tool("java")));
    }

    /** What {@code --version} prints, through the image's entry point or the launcher. */
    private String start(boolean image, String variable, String value) throws Exception {
        Path entryPoint = folder.resolve("entry-point");
        script(
                entryPoint,
                Files.readString(Path.of("..", "deploy", "image", "wakeline"))
                        .replace("/usr/local/bin/jvm-flags.sh", "'" + FLAGS + "'")
                        .replace("/app/wakeline.jar", "\"$JAR\""));
        Invocation invocation = image
                ? new Invocation(folder, List.of("sh", entryPoint.toString(), "--version"))
                        .env("PATH", bin + ":" + System.getenv("PATH"))
                        .env("JAR", Jvm.jar())
                : launcher();
        Result result = invocation
                .env("JAVA_HOME", folder.toString())
                .env(variable, value)
                .run();
        assertThat(result.exit()).as(result.out() + result.err()).isZero();
        return result.out();
    }

    private Invocation launcher() throws IOException {
        return new Invocation(folder, List.of(bin.resolve("link").toString(), "--version"))
                .env("PATH", bin + ":" + System.getenv("PATH"))
                .env("JAVA_HOME", System.getProperty("java.home"))
                .env("JAR", Jvm.jar());
    }

    private static void script(Path file, String text) throws IOException {
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
    }
}
