package io.wakeline.loadtest.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Wakeline on free loopback ports. It inherits the environment, and with it {@code JAVA_OPTS}. */
public record RunningWakeline(ChildProcess process, URI url, URI admin, Path file) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * Starts one and waits until it is ready.
     *
     * @param prefix what to run the launcher with, such as {@code taskset}
     * @param apps each app's settings by its name
     */
    public static RunningWakeline start(
            TestHarness harness, List<String> prefix, Map<String, Map<String, Object>> apps, String... flags)
            throws IOException, InterruptedException {
        Path file =
                write(Files.createTempDirectory(harness.folder(), "wakeline").resolve("wakeline.yaml"), apps);
        return whenReady(launch(harness, prefix, file, 0, flags), file);
    }

    /** Starts one for the engine at {@code DOCKER_HOST}. Its {@link #file} is the folder of its state. */
    public static RunningWakeline startOnDocker(TestHarness harness) throws IOException, InterruptedException {
        List<String> command = List.of(
                TestHarness.checkout().resolve("wakeline").toString(),
                "docker",
                "--listen",
                "127.0.0.1:0",
                "--admin",
                "127.0.0.1:0");
        return whenReady(
                harness.start(
                        "Wakeline", command, "--state-dir", harness.folder().toString()),
                harness.folder());
    }

    private static RunningWakeline whenReady(ChildProcess process, Path file) throws IOException, InterruptedException {
        URI url = announced(process, "Listening on");
        URI admin = announced(process, "Admin on");
        process.await(
                "Wakeline being ready",
                () -> TimedResponse.get(admin.resolve("/readyz")).status() == 200);
        return new RunningWakeline(process, url, admin, file);
    }

    /** Starts one without waiting. */
    public static ChildProcess launch(TestHarness harness, List<String> prefix, Path file, int port, String... flags)
            throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of(TestHarness.checkout().resolve("wakeline").toString(), "run", file.toString()));
        command.addAll(List.of("--listen", "127.0.0.1:" + port, "--admin", "127.0.0.1:0"));
        return harness.start("Wakeline", command, flags);
    }

    /** Writes a config file. JSON is YAML, and the library gets the quoting of paths right. */
    public static Path write(Path file, Map<String, Map<String, Object>> apps) throws IOException {
        return Files.writeString(file, JSON.writeValueAsString(Map.of("apps", apps)));
    }

    /** The settings of an app with nothing to start or stop, reached by its own host. */
    public static Map<String, Object> alreadyRunning(URI app) {
        return Map.of("hosts", app.getHost(), "port", app.getPort(), "command", "true", "stop-command", "true");
    }

    /** The entry of {@code /api/v1/status} for an app with one revision; a missing node until it is listed. */
    public JsonNode status(String app) throws IOException {
        JsonNode status =
                JSON.readTree(TimedResponse.get(admin.resolve("/api/v1/status")).body());
        for (JsonNode revision : status.path("revisions")) {
            if (revision.path("app").asText().equals(app)) {
                return revision;
            }
        }
        return JSON.missingNode();
    }

    private static URI announced(ChildProcess process, String words) throws IOException, InterruptedException {
        Matcher line =
                Pattern.compile(words + " (http://127\\.0\\.0\\.1:\\d+)\\D").matcher("");
        process.await(
                "the line '" + words + "'", () -> line.reset(process.output()).find());
        return URI.create(line.group(1) + "/");
    }
}
