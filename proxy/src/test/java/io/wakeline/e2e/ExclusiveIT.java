package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What taking turns needs of real processes and browsers. The simulation has the rest. */
@Tag("slow")
class ExclusiveIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void browsersOnTheWaitingPageEachGetTheirTurnWithOneStart() throws Exception {
        List<App> apps = new ArrayList<>();
        for (String name : List.of("chat", "paint")) {
            apps.add(wakeline.app(
                    name,
                    script -> SharedWakeline.parse(
                            "exclusive: gpu",
                            "waiting-page: 100ms",
                            "command: sleep 2; exec " + String.join(" ", script.command("v1")),
                            "dir: " + script.folder())));
        }
        List<App> waiting = new ArrayList<>(apps);
        await().pollInterval(Duration.ofSeconds(1)).until(() -> {
            waiting.removeIf(app -> app.get("/page", "Accept: text/html", "Sec-Fetch-Mode: navigate")
                            .status()
                    == 200);
            return waiting.isEmpty();
        });
        assertThat(apps).allMatch(app -> wakeline.admin().activity(app.name()).getInteger("wakes") == 1);
    }

    @Test
    void anEditStopsTheOldProcessFirstAndAPausedOneIsNotResumedForItsStop() throws Exception {
        App model = wakeline.app(
                        "model",
                        script -> SharedWakeline.parse(
                                "exclusive: tpu",
                                "dir: " + script.folder(),
                                "pause-command: echo pause >> calls",
                                "resume-command: echo resume >> calls"))
                .awake();
        App other = wakeline.app("other", "exclusive: tpu").awake();
        assertThat(model.status().getString("state")).isEqualTo("paused");
        assertThat(wakeline.command("sleep", "model").run().exit()).isZero();
        assertThat(model.script().folder().resolve("calls")).hasContent("pause");

        other.deploy("v2");
        await().until(() -> {
            assertThat(other.script().alive()).hasSizeLessThan(2);
            return "v2".equals(other.get("/x").header("X-Version"));
        });
    }
}
