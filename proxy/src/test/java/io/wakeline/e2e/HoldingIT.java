package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests that wait: bursts, limits, and clients who give up. */
@Execution(CONCURRENT)
class HoldingIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    @Tag("slow")
    void twoThousandRequestsToASleepingAppAreAllServedByOneStart() throws Exception {
        App app = wakeline.app("burst");
        app.script().block("start");
        List<Client> clients = app.sendMany(2000, "GET /burst");
        app.awaitCounts(2000, 0);
        assertThat(app.status().getString("state")).isEqualTo("waking");

        app.script().unblock("start");

        assertThat(clients.stream().map(client -> client.finish().statusAndOutcome()))
                .containsOnly("200");
        assertThat(app.script().starts()).hasSize(1);
        assertThat(app.script().received()).hasSize(2000);
        app.awaitCounts(0, 0);
    }

    @Test
    void aFullQueueRefusesTheExcessAndLeavesOtherAppsAlone() throws Exception {
        App full = wakeline.app("full", "max-held: 5");
        App neighbour = wakeline.app("neighbour");
        full.script().block("start");
        List<Client> held = full.sendMany(5, "GET /held");
        full.awaitCounts(5, 0);

        for (Client excess : full.sendMany(20, "GET /excess")) {
            Message refusal = excess.finish();
            assertThat(refusal.statusAndOutcome()).isEqualTo("503 queue-full");
            assertThat(refusal.header("Retry-After")).matches("\\d+");
        }
        assertThat(neighbour.get("/other").statusAndOutcome()).isEqualTo("200");

        full.script().unblock("start");
        assertThat(held.stream().map(client -> client.finish().statusAndOutcome()))
                .containsOnly("200");
        assertThat(full.script().begun()).containsOnly("GET /held HTTP/1.1");
    }

    @Test
    void anInstanceNeverHasMoreThanMaxConcurrency() throws Exception {
        App app = wakeline.app("capped", "max-concurrency: 3");
        app.script().block("work");
        List<Client> clients = app.sendMany(30, "GET /work", "X-Script: pass work, pause 10");
        app.awaitCounts(27, 3);
        await().until(() -> app.script().received().size() == 3);

        app.script().unblock("work");

        assertThat(clients.stream().map(client -> client.finish().header("X-Running")))
                .contains("3")
                .isSubsetOf("1", "2", "3");
    }

    @Test
    void smallRequestsWhoseClientsLeaveFreeTheirPlacesAndNeverReachTheApp() throws Exception {
        App app = wakeline.app("left", "max-held: 2");
        app.script().block("start");
        Client get = app.send("GET /gone");
        Client post = app.send("POST /gone", "Content-Length: 5").send("hello");
        app.awaitCounts(2, 0);

        get.close();
        post.close();

        app.awaitCounts(0, 0);
        app.awaitOutcomes("client-left", 2);
        List<Client> next = app.sendMany(2, "GET /next");
        app.awaitCounts(2, 0);
        app.script().unblock("start");
        assertThat(next.stream().map(client -> client.finish().statusAndOutcome()))
                .containsOnly("200");
        assertThat(app.script().begun()).containsOnly("GET /next HTTP/1.1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeUploadWhoseClientLeavesNeverLooksComplete(boolean chunked) throws Exception {
        int size = 50 << 20;
        App app = wakeline.app("upload-" + chunked);
        app.script().block("start");
        Client client = chunked
                ? app.send("POST /large", "Transfer-Encoding: chunked").send(Integer.toHexString(size) + "\r\n")
                : app.send("POST /large", "Content-Length: " + size);
        client.send("x".repeat(16 << 10));
        CompletableFuture<Void> upload = CompletableFuture.runAsync(
                () -> client.send("x".repeat(size - (16 << 10))), task -> new Thread(task).start());
        app.awaitCounts(1, 0);
        assertThat(upload).as("the upload, which backpressure has stalled").isNotDone();

        // The goodbye is stuck behind the unread body, so Wakeline may learn of it only while forwarding.
        client.close();
        app.script().unblock("start");

        app.awaitOutcomes("client-left", 1);
        app.awaitCounts(0, 0);
        assertThat(app.get("/after").statusAndOutcome()).isEqualTo("200");
        assertThat(app.script().received()).containsExactly("GET /after HTTP/1.1");
    }

    @Test
    void aHeldUploadArrivesWhole() throws Exception {
        App app = wakeline.app("upload");

        Message response = app.send("POST /upload", "Content-Length: 8000000")
                .send("x".repeat(8_000_000))
                .finish();

        assertThat(response.header("X-Body-Length")).isEqualTo("8000000");
    }

    @Test
    void anAppThatKeepsCrashingFailsFastAndOnlyItsOwnerLearnsWhy() throws Exception {
        App app = wakeline.app("crashing", "command: exit 37");

        Message response = app.get("/x");

        assertThat(response.statusAndOutcome()).isEqualTo("503 revision-failing");
        assertThat(response.header("Retry-After")).matches("\\d+");
        assertThat(response.body()).contains("revision-failing").doesNotContain("37", "127.0.0.1");
        await().untilAsserted(() -> assertThat(app.status().getString("reason")).contains("37"));
    }

    @Test
    @Tag("slow")
    void withoutFailFastARequestOutlastsThreeCrashes() throws Exception {
        String crashThrice = "echo >> tries; [ $(wc -l < tries) -gt 3 ] && exec \"$@\"";
        App app = wakeline.app("shaky", script -> {
            List<String> command = new ArrayList<>(List.of("sh", "-c", crashThrice, "sh"));
            command.addAll(script.command("v1"));
            return JsonObject.of("command", command, "dir", "shaky", "fail-fast", false);
        });

        assertThat(app.get("/x").statusAndOutcome()).isEqualTo("200");
        assertThat(Files.readAllLines(app.script().folder().resolve("tries"))).hasSize(4);
    }
}
