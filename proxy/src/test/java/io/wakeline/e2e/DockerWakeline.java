package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** A {@code wakeline docker} on the engine's host. It serves every labelled container, so one runs at a time. */
record DockerWakeline(Docker docker, Wakeline running) implements AutoCloseable {
    static DockerWakeline start(Docker docker, String... flags) throws IOException {
        return start(docker, invocation -> invocation.with(List.of(flags)));
    }

    static DockerWakeline start(Docker docker, UnaryOperator<Invocation> setUp) throws IOException {
        return new DockerWakeline(
                docker,
                new Wakeline(setUp.apply(Invocation.wakeline(
                                docker.folder(),
                                "docker",
                                "--drain-timeout",
                                "5s",
                                "--state-dir",
                                docker.folder().toString())
                        .onFreePorts())));
    }

    Message get(String app, String target) {
        return running.get(app + ".test", target);
    }

    /** The version that the app serves, or else the response's status. */
    String version(String app) {
        Message response = get(app, "/");
        return response.status() == 200 ? response.body().strip() : response.statusAndOutcome();
    }

    JsonObject status(String app) {
        return running.admin().revision(app);
    }

    void awaitState(String app, String state) {
        await().untilAsserted(() -> assertThat(status(app).getMap()).containsEntry("state", state));
    }

    void awaitReason(String app, String part) {
        await().untilAsserted(() -> assertThat(status(app).getString("reason")).contains(part));
    }

    String problems() {
        return running.admin().status("problems").toString();
    }

    Invocation.Result command(String... args) throws IOException, InterruptedException {
        return Invocation.wakeline(docker.folder(), args)
                .withoutLeakDetection()
                .env("WAKELINE_ADMIN", "127.0.0.1:" + running.admin().port())
                .run();
    }

    @Override
    public void close() throws IOException, InterruptedException {
        running.close();
    }
}
