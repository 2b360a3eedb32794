package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;
import static org.junit.jupiter.api.parallel.ExecutionMode.SAME_THREAD;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients that vanish leave nothing behind. The stages take turns, because sockets are counted for the process. */
@Execution(CONCURRENT)
@Tag("slow")
class AbortsIT {
    private static final int CLIENTS = 200;
    private static final int LISTENERS = 2;

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    enum Stage {
        HELD,
        CONNECTING,
        UPLOADING,
        WAITING,
        RESPONDING
    }

    @ParameterizedTest
    @EnumSource
    @Execution(SAME_THREAD)
    void countsAndSocketsReturnToBaselineAndTheAppSleeps(Stage stage) throws Exception {
        // Once the backlog of an app that accepts nothing is full, further connects hang.
        Map<String, String> env = stage == Stage.CONNECTING ? Map.of("BACKLOG", "1") : Map.of();
        App app = wakeline.app(stage.name().toLowerCase(Locale.ROOT), script -> JsonObject.of("env", env));
        List<Client> clients = bringTo(stage, app);

        for (int i = 0; i < CLIENTS; i += 2) {
            clients.get(i).close();
            clients.get(i + 1).reset();
        }

        app.awaitCounts(0, 0);
        app.awaitOutcomes("client-left", CLIENTS);
        if (OS.LINUX.isCurrentOs()) {
            // While the app still runs, since its exit would close whatever had been left open.
            await().untilAsserted(() -> assertThat(wakeline.running().sockets()).isEqualTo(LISTENERS));
        }
        if (stage == Stage.HELD) {
            app.script().unblock("start"); // One that is still starting is left alone.
        }
        app.set("sleep-after: 1s");
        app.awaitAsleep();
    }

    private static List<Client> bringTo(Stage stage, App app) throws IOException {
        return switch (stage) {
            case HELD -> {
                app.script().block("start");
                List<Client> clients = app.sendMany(CLIENTS, "GET /x");
                app.awaitCounts(CLIENTS, 0);
                yield clients;
            }
            case CONNECTING -> {
                app.awake().script().block("accept");
                List<Client> clients = app.sendMany(CLIENTS, "GET /x", "X-Script: pause 600000");
                app.awaitCounts(0, CLIENTS);
                yield clients;
            }
            case UPLOADING -> {
                List<Client> clients = app.sendMany(CLIENTS, "POST /x", "Content-Length: 100000");
                clients.forEach(client -> client.send("x".repeat(1000)));
                await().until(() -> app.script().begun().size() == CLIENTS);
                yield clients;
            }
            case WAITING -> {
                List<Client> clients = app.sendMany(CLIENTS, "GET /x", "X-Script: pause 600000");
                await().until(() -> app.script().received().size() == CLIENTS);
                yield clients;
            }
            case RESPONDING -> {
                List<Client> clients = app.sendMany(CLIENTS, "GET /x", "X-Script: chunk, pause 600000");
                clients.forEach(Client::head);
                yield clients;
            }
        };
    }
}
