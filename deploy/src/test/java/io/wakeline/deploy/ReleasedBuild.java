package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/** The released Wakeline, as {@code deploy/test} builds it from history. */
final class ReleasedBuild {
    private ReleasedBuild() {}

    static Path chart() {
        Path chart = Path.of("..", "target", "released", "deploy", "chart");
        assertThat(chart).as("Run deploy/build-released before this test").isDirectory();
        return chart;
    }

    static String image() {
        return System.getProperty("released.image");
    }
}
