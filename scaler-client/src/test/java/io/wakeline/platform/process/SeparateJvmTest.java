package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The platform in a JVM of its own, which a test can kill or give another locale. */
@EnabledOnOs(OS.LINUX)
class SeparateJvmTest extends ProcessFixture {
    private final List<Process> hosts = new ArrayList<>();

    @AfterEach
    void endHosts() {
        hosts.forEach(Process::destroyForcibly);
    }

    @Test
    void nothingOutlivesAKilledJvm() throws IOException {
        Process host = host("500", "trap '' TERM; sleep 300 & echo $! >ignores-term; trap - TERM; " + family());
        List<Long> pids = new ArrayList<>(familyPids());
        pids.add(pid("ignores-term"));
        host.descendants().forEach(process -> pids.add(process.pid()));

        host.destroyForcibly();

        await().until(() -> pids.stream().noneMatch(ProcessFixture::alive));
        assertThat(RELATIVES)
                .allSatisfy(name -> assertThat(dir.resolve(name + ".signals")).hasContent("TERM"));
    }

    @Test
    void theStopCommandRunsInTheAppsEnvironmentAfterTheJvmIsKilled() throws IOException {
        Process host = host("30000", "sleep 300 & echo $! >pid; echo $PORT >port", "echo $name $root $PORT >stopped");
        long pid = pid("pid");
        String port = written("port");

        host.destroyForcibly();

        assertThat(written("stopped")).isEqualTo("shop /srv " + port);
        await().until(() -> !alive(pid));
    }

    @Test
    @Tag("slow")
    void theStopSignalComesFirstAfterTheJvmIsKilled() throws IOException {
        StopSignalTest.writeServer(dir);
        // As under "wakeline run &" in a script, where INT is ignored.
        List<String> java = List.of("sh", "-c", "trap '' INT; exec \"$@\"", "sh", JAVA, "-Dsignal=INT");
        Process host = host(java, "30000", "cd . && ./server script");
        written("up");

        host.destroyForcibly();

        await().untilAsserted(() -> assertThat(dir.resolve("log")).hasContent(StopSignalTest.inOrder("INT")));
    }

    @Test
    void aCleanEndLeavesNoWatchdog() throws IOException {
        Process host = host("30000", "echo $$ >pid; " + IDLE);
        written("pid");
        List<Long> pids = host.children().map(ProcessHandle::pid).toList();
        assertThat(pids).hasSize(2);

        host.getOutputStream().close();

        await().until(() -> !host.isAlive() && pids.stream().noneMatch(ProcessFixture::alive));
        assertThat(host.exitValue()).isZero();
    }

    @Test
    void textThatTheLocaleWouldGarbleIsRefused() throws IOException {
        host("0", "echo cafE_ACUTE >out; " + IDLE);

        await().until(() -> Files.exists(dir.resolve("out"))
                || Files.readString(dir.resolve("host.log")).contains("LC_ALL=C.UTF-8"));
        assertThat(dir.resolve("out")).doesNotExist();
    }

    private Process host(String... args) throws IOException {
        return host(List.of(JAVA), args);
    }

    private Process host(List<String> jvm, String... args) throws IOException {
        List<String> java = Executables.join(
                jvm, List.of("-XX:TieredStopAtLevel=1", "-cp", CLASSPATH, PlatformMain.class.getName()));
        ProcessBuilder builder = new ProcessBuilder(Executables.join(java, List.of(args)))
                .directory(dir.toFile())
                .redirectErrorStream(true)
                .redirectOutput(dir.resolve("host.log").toFile());
        builder.environment().put("LC_ALL", "C");
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        Process host = builder.start();
        hosts.add(host);
        return host;
    }
}
