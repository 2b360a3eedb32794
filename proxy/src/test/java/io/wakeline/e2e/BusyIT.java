package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class BusyIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void aJobRunAfterAnsweringOutlastsSleepAfterAndTheAppsRemovalAndKeepsItsDatabase() throws Exception {
        App db = wakeline.app("db", "hosts: none", "sleep-after: 1s");
        App shop = jobApp("shop", "needs: db");

        assertThat(shop.get("/order").statusAndOutcome()).isEqualTo("200");

        awaitReason(
                shop,
                "idle for 1s; kept, because instance shop-\\d+ has been busy for \\d+s \\(GET /jobs answers 200\\)");
        assertThat(shop.status().getString("state")).isEqualTo("awake");
        shop.awaitOutcomes("served", 1);
        shop.remove();
        awaitReason(shop, "removed from the configuration; kept, because .* busy for [1-9]\\d*s .*");
        assertThat(db.status().getString("reason")).isEqualTo("needed by shop");

        Files.createFile(shop.script().folder().resolve("go"));
        db.awaitAsleep();
        assertThat(shop.script().folder().resolve("done")).exists();
        assertThat(db.script().starts()).hasSize(1);
    }

    @Test
    void aDatabaseThatIsRemovedTogetherWithABusyAppStaysUntilTheJobIsDone() throws Exception {
        App db = wakeline.app("store", "hosts: none");
        App app = jobApp("mailer", "needs: store");
        assertThat(app.get("/order").statusAndOutcome()).isEqualTo("200");

        wakeline.edit(apps -> {
            apps.remove("store");
            apps.remove("mailer");
        });

        awaitReason(app, "removed from the configuration; kept, because .* busy for ([2-9]|\\d\\d)s .*");
        assertThat(db.status().getString("reason")).isEqualTo("removed, and still needed by mailer");
        Files.createFile(app.script().folder().resolve("go"));
        await().until(() -> db.script().alive().isEmpty());
    }

    @Test
    void aRemovedBusyAppKeepsItsPortFromAnotherOnlyForTheStopTimeout() throws Exception {
        String port = "port: " + FixedPorts.freePort();
        App old = jobApp("before", port, "stop-timeout: 1s");
        assertThat(old.get("/order").statusAndOutcome()).isEqualTo("200");
        old.remove();

        App renamed = wakeline.app("after", port);

        assertThat(renamed.get("/x").statusAndOutcome()).isEqualTo("200");
        assertThat(wakeline.running().log()).contains("[before] stopping with requests or work still open");
    }

    private static App jobApp(String name, String... settings) throws IOException {
        return wakeline.app(
                name,
                script -> SharedWakeline.parse("sleep-after: 1s", "busy-path: /jobs")
                        .mergeIn(SharedWakeline.parse(settings))
                        .put(
                                "command",
                                Jvm.command(
                                        "-cp",
                                        Jvm.testClasses(),
                                        JobApp.class.getName(),
                                        script.folder().toString())));
    }

    private static void awaitReason(App app, String pattern) {
        await().untilAsserted(() -> assertThat(app.status().getString("reason")).matches(pattern));
    }
}
