package io.wakeline.loadtest.harness;

import io.wakeline.loadtest.app.DelayedListenApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The load test's end of a {@link DelayedListenApp}: how to start it, when it may listen, and how often it has started. */
public final class AppControl {
    private final Path starts;
    private final Path permit;

    public AppControl(TestHarness harness) throws IOException {
        Path folder = Files.createTempDirectory(harness.folder(), "app");
        starts = Files.createFile(folder.resolve("starts"));
        permit = folder.resolve("may-listen");
    }

    public List<String> command() {
        return command(DelayedListenApp.class);
    }

    /** For another app that notes its starts in the same way. */
    public List<String> command(Class<?> app) {
        return TestHarness.java(app, starts.toString(), permit.toString());
    }

    public void allowListening() throws IOException {
        Files.createFile(permit);
    }

    /** How many of the processes that have started are still there. */
    public long living() throws IOException {
        return Files.readAllLines(starts).stream()
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                .count();
    }

    public boolean firstLives() throws IOException {
        return ProcessHandle.of(Long.parseLong(Files.readAllLines(starts).get(0)))
                .isPresent();
    }

    public int starts() throws IOException {
        return Files.readAllLines(starts).size();
    }
}
