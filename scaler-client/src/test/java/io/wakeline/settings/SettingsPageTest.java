package io.wakeline.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Generates the settings reference from {@link Keys}, and fails when the page in the checkout differs. */
class SettingsPageTest {
    private static final Path PAGE = Path.of("..", "docs", "settings.md");
    private static final String REGENERATE = "mvn -pl scaler-client test -Dtest=SettingsPageTest -Dregenerate";
    private static final String INTRODUCTION = """
            # Settings

            Each key can stand under an app, under `defaults`, or in `--set KEY=VALUE`. On Kubernetes it is the annotation `wakeline.io/KEY`, and on Docker the label `wakeline.KEY`. Any other key is refused. \
            [Configuration](configuration.md) says which value wins and how values are written.

            This page is generated from `Keys.java`. After changing a setting there, run:

                %s
            """.formatted(REGENERATE);

    @Test
    void pageMatchesTheDeclarations() throws IOException {
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page());
        }
        assertThat(PAGE)
                .as("out of date; run: " + REGENERATE)
                .content(StandardCharsets.UTF_8)
                .isEqualToNormalizingNewlines(page());
    }

    private static String page() {
        StringBuilder page = new StringBuilder(INTRODUCTION);
        for (Setting.Group group : Setting.Group.values()) {
            page.append("\n## ").append(heading(group)).append("\n\n| Key | Default | Meaning |\n|---|---|---|\n");
            Keys.all().stream().filter(key -> key.group() == group).forEach(key -> page.append(row(key)));
        }
        return page.toString();
    }

    private static String heading(Setting.Group group) {
        return switch (group) {
            case ROUTING -> "Routing";
            case HOLDING -> "Holding";
            case SCALING -> "Scaling";
            case SLEEPING -> "When to sleep";
            case QUEUES -> "Queue workers";
            case KUBERNETES -> "Kubernetes only";
            case MACHINE -> "Local and Docker";
            case DOCKER -> "Docker only";
            case LOCAL -> "Local only";
        };
    }

    private static String row(Setting<?> key) {
        return "| `%s` | `%s` | %s |\n"
                .formatted(key, key.showIn(Settings.DEFAULTS), key.help().replace("|", "\\|"));
    }
}
