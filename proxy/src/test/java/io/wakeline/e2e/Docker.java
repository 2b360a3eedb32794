package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The engine of {@code deploy/local-docker}, through its own command-line clients. */
record Docker(Path folder) {
    /** A web server on port 8000, with {@code /cgi-bin/slow}, which takes three seconds. It serves {@code $VERSION}. */
    static final List<String> WEB_SERVER = List.of("sh", "-c", """
      mkdir -p /www/cgi-bin && cd /www && echo "${VERSION:-v1}" > index.html
      printf '#!/bin/sh\\necho Content-Type: text/plain; echo; echo first; sleep 3; echo last\\n' > cgi-bin/slow
      chmod +x cgi-bin/slow; echo web server is starting; echo on standard error >&2
      exec httpd -f -p 8000 -h /www""");

    Docker {
        assertThat(System.getenv("DOCKERD_PID"))
                .as("these tests remove containers, so they run only under deploy/local-docker")
                .isNotNull();
    }

    String run(String... args) throws IOException, InterruptedException {
        return succeed(List.of("docker"), List.of(args));
    }

    String compose(Path file, String... args) throws IOException, InterruptedException {
        return succeed(List.of("docker-compose", "--file", file.toString()), List.of(args));
    }

    /** Writes a project whose services are {@link #service}s. */
    Path project(String name, JsonObject services) throws IOException {
        return Files.writeString(
                folder.resolve(name + ".json"),
                JsonObject.of("name", name, "services", services)
                        .encodePrettily()
                        .replace("$", "$$"));
    }

    /** Settings are written as {@code "timeout: 1s"}. */
    static JsonObject service(List<String> command, String... settings) {
        JsonObject labels = JsonObject.of("wakeline.enabled", "true");
        SharedWakeline.parse(settings)
                .forEach(setting -> labels.put("wakeline." + setting.getKey(), setting.getValue()));
        return JsonObject.of(
                "image", "busybox:1.37", "init", true, "command", command, "expose", List.of("8000"), "labels", labels);
    }

    /** Makes a web server on the default bridge for the host {@code NAME.test}, and does not start it. */
    void create(String name, List<String> flags, String... settings) throws IOException, InterruptedException {
        List<String> words = new ArrayList<>(List.of(
                "create",
                "--init",
                "--name",
                name,
                "--expose",
                "8000",
                "--label=wakeline.enabled=true",
                "--label=wakeline.hosts=" + name + ".test"));
        Stream.of(settings).forEach(setting -> words.add("--label=wakeline." + setting.replaceFirst(": ", "=")));
        words.addAll(flags);
        words.add("busybox:1.37");
        words.addAll(WEB_SERVER);
        succeed(List.of("docker"), words);
    }

    void create(String name, String... settings) throws IOException, InterruptedException {
        create(name, List.of(), settings);
    }

    String status(String container) throws IOException, InterruptedException {
        return run("inspect", "--format={{.State.Status}}", container);
    }

    Instant time(String container, String field) throws IOException, InterruptedException {
        return Instant.parse(run("inspect", "--format={{.State." + field + "}}", container));
    }

    void signalEngine(String signal) throws IOException, InterruptedException {
        succeed(List.of("sh", "-c"), List.of("kill -" + signal + " $DOCKERD_PID"));
    }

    void removeAll() throws IOException, InterruptedException {
        succeed(
                List.of("sh", "-c"),
                List.of(
                        "docker ps --all --quiet | xargs --no-run-if-empty docker rm --force --volumes && docker network prune --force"));
    }

    private String succeed(List<String> program, List<String> args) throws IOException, InterruptedException {
        Invocation.Result result = new Invocation(folder, program).with(args).run();
        assertThat(result.exit()).as("%s %s: %s", program, args, result.err()).isZero();
        return result.out().strip();
    }
}
