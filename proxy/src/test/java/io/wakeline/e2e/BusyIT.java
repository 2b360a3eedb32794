package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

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
        App shop = wakeline.app(
                "shop",
                script -> SharedWakeline.parse("needs: db", "sleep-after: 1s", "busy-path: /jobs")
                        .put(
                                "command",
                                Jvm.command(
                                        "-cp",
                                        Jvm.testClasses(),
                                        JobApp.class.getName(),
                                        script.folder().toString())));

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

    private static void awaitReason(App app, String pattern) {
        await().untilAsserted(() -> assertThat(app.status().getString("reason")).matches(pattern));
    }
}
