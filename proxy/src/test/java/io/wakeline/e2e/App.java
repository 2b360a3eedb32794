package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** One test's app in a {@link SharedWakeline}, as its clients and its owner see it. */
record App(SharedWakeline shared, String name, ScriptedAppControl script) {
    String host() {
        return name + ".test";
    }

    /** Sends a request's head on a new connection, and leaves the answer unread. */
    Client send(String request, String... fields) {
        return shared.running().connect().request(request, host(), fields);
    }

    List<Client> sendMany(int count, String request, String... fields) {
        return IntStream.range(0, count).mapToObj(i -> send(request, fields)).toList();
    }

    Message get(String target, String... fields) {
        return send("GET " + target, fields).finish();
    }

    App awake() {
        assertThat(get("/").statusAndOutcome()).isEqualTo("200");
        return this;
    }

    void set(String... settings) throws IOException {
        shared.edit(apps -> apps.getJsonObject(name).mergeIn(SharedWakeline.parse(settings)));
    }

    void deploy(String version) throws IOException {
        shared.edit(apps -> apps.getJsonObject(name).put("command", script.command(version)));
    }

    void remove() throws IOException {
        shared.edit(apps -> apps.remove(name));
    }

    JsonObject status() {
        return shared.admin().revision(name);
    }

    void awaitCounts(int held, int inFlight) {
        await().untilAsserted(() ->
                assertThat(status().getMap()).containsEntry("held", held).containsEntry("inFlight", inFlight));
    }

    /** Waits until the status says so and the process is gone. */
    void awaitAsleep() {
        await().untilAsserted(() -> {
            assertThat(status().getMap()).containsEntry("state", "asleep");
            assertThat(script.alive()).isEmpty();
        });
    }

    void awaitOutcomes(String outcome, int count) {
        await().untilAsserted(() -> assertThat(
                        shared.admin().samples("wakeline_requests_total", "app=" + name, "outcome=" + outcome).stream()
                                .mapToInt(Double::intValue)
                                .sum())
                .as("requests to %s that ended as %s", name, outcome)
                .isEqualTo(count));
    }
}
