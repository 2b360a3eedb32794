package io.wakeline.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Two real llama.cpp servers that share one {@code exclusive} name. They come with {@code deploy/local-docker}. */
@Tag("docker")
class ModelServersIT {
    private static final int REQUESTS = 200;
    private static final int CLIENTS = 10;

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    /** The server holds a lock for as long as it lives, and a start that finds it taken leaves a note. */
    private static void declare(String name, Path folder) throws IOException {
        Path model = TinyModel.write(folder.resolve(name + ".gguf"), name.hashCode());
        String command = "exec 9> gpu; flock -n 9 || echo " + name + " >> overlaps; echo " + name + " >> turns; exec "
                + String.join(" ", TinyModel.serverCommand(model, name));
        wakeline.app(
                name,
                "command: " + command,
                "dir: " + folder,
                "exclusive: gpu",
                "ready-path: /health",
                "max-concurrency: 4");
    }

    /** What is wrong with the stream, if anything. */
    private static Optional<String> complete(String model, int tokens) {
        String body = JsonObject.of("prompt", "hi", "n_predict", tokens, "stream", true)
                .encode();
        Message response = wakeline.running()
                .connect()
                .request("POST /completion", model + ".test", "Content-Length: " + body.length())
                .send(body)
                .finish();
        List<JsonObject> events = response.body()
                .lines()
                .filter(line -> line.startsWith("data: "))
                .map(line -> new JsonObject(line.substring(6)))
                .toList();
        boolean whole = events.size() == tokens + 1
                && events.get(tokens).getBoolean("stop")
                && events.get(tokens).getString("model").equals(model);
        return whole
                ? Optional.empty()
                : Optional.of(model + " answered " + response.statusAndOutcome() + " with " + events.size()
                        + " events for " + tokens + " tokens");
    }

    @Test
    void mixedStreamsAllCompleteAndTheServersNeverRunTogether(@TempDir Path folder) throws Exception {
        declare("chat", folder);
        declare("code", folder);
        Random random = new Random(1);
        List<Callable<Optional<String>>> requests = new ArrayList<>();
        for (int i = 0; i < REQUESTS; i++) {
            String model = random.nextBoolean() ? "chat" : "code";
            int tokens = 20 + random.nextInt(200);
            requests.add(() -> complete(model, tokens));
        }

        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            for (Future<Optional<String>> result : clients.invokeAll(requests)) {
                assertThat(result.get()).isEmpty();
            }
        } finally {
            clients.shutdownNow();
        }

        List<String> turns = Files.readAllLines(folder.resolve("turns"));
        System.out.println(REQUESTS + " streams took " + turns.size() + " turns");
        assertThat(folder.resolve("overlaps")).doesNotExist();
        // Every turn but the last ends with all clients waiting for the other, or has lasted its second.
        assertThat(turns).contains("chat", "code").hasSizeLessThan(REQUESTS / 3);
    }
}
