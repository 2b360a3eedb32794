package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;

import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A running Wakeline that has been given a request for each answer that it can write, and has a revision asleep, one
 * waking, one awake, and a problem. It is set up partly by flags and partly by variables.
 */
final class SampleRun implements AutoCloseable {
    private static final String CONFIG = """
            apps:
              web: {hosts: web.test, command: %1$s, sticky-cookie: revision}
              slow: {hosts: slow.test, command: %1$s, timeout: 100ms, hold-timeout: 5m}
              idle: {hosts: idle.test, command: sleep 600, needs: missing}
              late: {hosts: late.test, command: sleep 600, timeout: 100ms}
              full: {hosts: full.test, command: sleep 600, max-held: 1}
              page: {hosts: page.test, command: sleep 600, waiting-page: 0s}
              broken: {hosts: broken.test, command: exit 3}
              crashing: {hosts: crashing.test, command: %1$s}
            """;

    final Build build;
    final Path folder;
    final Wakeline wakeline;

    /** By what was asked. */
    final Map<String, Message> answers = new LinkedHashMap<>();

    private final Client held;

    SampleRun(Build build, Path parent) throws IOException {
        this.build = build;
        folder = Files.createDirectory(parent.resolve(build.name()));
        Files.writeString(
                folder.resolve("apps.yaml"),
                CONFIG.formatted(new JsonArray(new ScriptedAppControl(folder).command("v1"))));
        wakeline = new Wakeline(build.wakeline(folder, "run", "apps.yaml", "--access-log", "access.log")
                .with(List.of("--threads=1", "--drain-timeout=1s"))
                .onFreePorts()
                .env("WAKELINE_LOG_FORMAT", "json")
                .env("WAKELINE_SET", "ignore-paths=/healthz;sleep-after=1h"));
        held = wakeline.connect().request("GET /x", "full.test");
    }

    void sendRequests() throws IOException {
        answers.put("cold", wakeline.get("web.test", "/x"));
        answers.put("forwarded", wakeline.get("web.test", "/x", "X-Forwarded-For: 192.0.2.7"));
        answers.put("ignored", wakeline.get("idle.test", "/healthz"));
        answers.put("unknown", wakeline.get("unknown.test", "/x"));
        answers.put("malformed", wakeline.connect().send("?\r\n\r\n").finish());
        answers.put("late", wakeline.get("late.test", "/x"));
        answers.put("slow", wakeline.get("slow.test", "/x", "X-Script: pause 600000"));
        answers.put("page", wakeline.get("page.test", "/x", "Sec-Fetch-Mode: navigate"));
        answers.put("broken", wakeline.get("broken.test", "/x"));
        answers.put(
                "crashing",
                wakeline.connect()
                        .request("POST /x", "crashing.test", "Content-Length: 0", "X-Script: crash")
                        .finish());
        await().until(() -> wakeline.admin().revision("full").getInteger("held") == 1);
        answers.put("full", wakeline.get("full.test", "/x"));
        await().until(() -> accessLog().size() == answers.size());
    }

    List<String> accessLog() throws IOException {
        return Files.readAllLines(folder.resolve("access.log"));
    }

    /** What {@code wakeline status} of either build prints about this one. */
    String status(Build client, String... args) throws IOException, InterruptedException {
        String call = "status --admin 127.0.0.1:" + wakeline.admin().port() + " " + String.join(" ", args);
        return client.output(folder, call.split(" "));
    }

    @Override
    public void close() throws IOException, InterruptedException {
        held.close();
        wakeline.close();
    }
}
