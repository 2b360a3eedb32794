package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Child JVMs of the JDK that runs the tests, set up to start quickly. */
final class Jvm {
    private static final Set<String> REHEARSED = new HashSet<>();

    private Jvm() {}

    static String jar() {
        return Objects.requireNonNull(System.getProperty("wakeline.jar"), "Run these tests with mvn verify");
    }

    /** An archive like the launcher's, made once for each jar. A hundred starts each save a second of CPU by it. */
    static synchronized String[] classDataFlags(String jar) throws IOException {
        Path archive = Path.of(jar).resolveSibling("e2e.jsa");
        if (!REHEARSED.contains(jar)) {
            Process rehearsal = new ProcessBuilder(
                            command("-XX:ArchiveClassesAtExit=" + archive, "-jar", jar, "rehearse"))
                    .redirectErrorStream(true)
                    .start();
            String output = new String(rehearsal.getInputStream().readAllBytes(), UTF_8);
            assertThat(rehearsal.onExit().join().exitValue()).as(output).isZero();
            REHEARSED.add(jar);
        }
        return new String[] {"-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off"};
    }

    static String testClasses() {
        String location =
                Jvm.class.getProtectionDomain().getCodeSource().getLocation().toString();
        return Path.of(URI.create(location)).toString();
    }

    static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    static List<String> command(String... args) {
        List<String> command = new ArrayList<>(List.of(tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        command.addAll(List.of(args));
        return command;
    }

    /** Unlike {@link ProcessHandle#isAlive}, false for a zombie, which stays for ever in a container with no init. */
    static boolean isRunning(long pid) {
        try {
            return !Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
        } catch (IOException goneOrNotLinux) {
            return ProcessHandle.of(pid).filter(ProcessHandle::isAlive).isPresent();
        }
    }
}
