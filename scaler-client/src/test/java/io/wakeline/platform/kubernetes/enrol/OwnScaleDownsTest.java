package io.wakeline.platform.kubernetes.enrol;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.YamlObjects;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnScaleDownsTest {
    /**
     * A number is the replicas that the next version has. {@code write} is our own zero, on the last version seen, and
     * {@code later} a look at that version after two minutes.
     */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 write 0          | false
            1 write 0 0        | false
            1 0                |
            1 1 0              | true
            1 later 0          | true
            1 later away 1 0   |
            1 write 0 1 0      | true
            1 write 2 0        | true
            1 write away 0     | false
            1 away 0           |
            0                  |
            1 0 1              |
            """)
    void aZeroIsSomeoneElsesOnlyIfWeWatchedAndDidNotWriteIt(String story, Boolean byOthers) {
        OwnScaleDowns scaleDowns = new OwnScaleDowns();
        ObjectRef ref = api(1, "1").ref();
        int version = 0;
        long now = 0;
        ScaleTarget seen = null;
        Boolean last = null;
        for (String step : story.split(" ", -1)) {
            switch (step) {
                case "write" -> scaleDowns.writing(ref, version);
                case "away" -> scaleDowns.leadershipLost();
                case "later" -> scaleDowns.byOthers(List.of(seen), now += TimeUnit.MINUTES.toNanos(2));
                default -> {
                    seen = api(++version, step);
                    last = scaleDowns.byOthers(List.of(seen), now).get(ref);
                }
            }
        }

        assertThat(last).isEqualTo(byOthers);
    }

    private static ScaleTarget api(int version, String replicas) {
        return YamlObjects.deployment(
                "name: api, resourceVersion: '" + version + "'",
                "replicas: " + replicas + ", template: {spec: {}}",
                "");
    }
}
