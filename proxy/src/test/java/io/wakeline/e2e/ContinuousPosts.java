package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Clients that POST to an app without a break. No proxy may retry a POST, so a dropped one always shows. */
final class ContinuousPosts implements AutoCloseable {
    private final List<String> results = new CopyOnWriteArrayList<>();
    private final List<Thread> clients = new ArrayList<>();
    private volatile boolean stopped;

    ContinuousPosts(App app) {
        for (int i = 0; i < 3; i++) {
            Thread client = new Thread(() -> post(app));
            clients.add(client);
            client.start();
        }
    }

    /** Waits for a few more answers from a version of the app. */
    void awaitMoreFrom(String version) {
        int before = results.size();
        await().until(() -> results.stream()
                        .skip(before)
                        .filter(("200 from " + version)::equals)
                        .count()
                >= 10);
    }

    /** Each distinct result so far, such as {@code "200 from v1"}. */
    List<String> results() {
        return results.stream().distinct().toList();
    }

    @Override
    public void close() throws InterruptedException {
        stopped = true;
        for (Thread client : clients) {
            client.join();
        }
    }

    private void post(App app) {
        try (Client client = app.shared().running().connect()) {
            while (!stopped) {
                Message response = client.request("POST /work", app.host(), "Content-Length: 4", "X-Script: pause 30")
                        .send("work")
                        .response();
                results.add(response.statusAndOutcome() + " from " + response.header("X-Version"));
            }
        } catch (RuntimeException e) {
            results.add(e.toString());
        }
    }
}
