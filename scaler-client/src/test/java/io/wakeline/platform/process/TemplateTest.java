package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.Protocol;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** The history file stores a failed revision's template. The digests here are those that the released build gives. */
class TemplateTest {
    private static final Settings PLAIN =
            Settings.DEFAULTS.with(Keys.DIR, "/srv/web").with(Keys.COMMAND, shell("./serve"));

    @Test
    void theDefaultsKeepTheirStoredDigest() {
        assertThat(InstanceGroup.template(PLAIN)).isEqualTo("4a4addf1-1267-3e1a-9801-d34902403f14");
    }

    @Test
    void everyReleasedSettingKeepsItsStoredDigest() {
        Settings all = PLAIN.with(Keys.COMMAND, Optional.of(new Command.Words(List.of("serve", "$PORT"))))
                .with(Keys.ENV, Map.of("A", "1"))
                .with(Keys.PORT, Optional.of(8000))
                .with(Keys.READY_PATH, Optional.of("/up"))
                .with(Keys.PROTOCOL, Protocol.H2C)
                .with(Keys.STOP_COMMAND, shell("./stop"))
                .with(Keys.PROGRESS_DEADLINE, Duration.ofSeconds(90));

        assertThat(InstanceGroup.template(all)).isEqualTo("7d3fedac-111b-3843-afc2-93fcb982e030");
    }

    @Test
    void addingOrFixingAReadyCommandChangesIt() {
        assertThat(List.of(
                        InstanceGroup.template(PLAIN),
                        InstanceGroup.template(PLAIN.with(Keys.READY_COMMAND, shell("false"))),
                        InstanceGroup.template(PLAIN.with(Keys.READY_COMMAND, shell("true")))))
                .doesNotHaveDuplicates();
    }

    private static Optional<Command> shell(String text) {
        return Optional.of(new Command.Shell(text));
    }
}
