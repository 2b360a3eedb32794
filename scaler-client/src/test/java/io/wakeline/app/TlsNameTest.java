package io.wakeline.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TlsNameTest {
    private static final AppId APP = new AppId("team", "shop");

    @Test
    void isTheSettingThenAnExactHostThenWhereTheAppRuns() {
        Settings settings = Settings.DEFAULTS.with(Keys.HOSTS, List.of("*"));
        assertThat(TlsName.of(APP, settings)).isEqualTo("shop.team.svc");

        settings = settings.with(Keys.COMMAND, Optional.of(new Command.Shell("serve")));
        assertThat(TlsName.of(APP, settings)).isEqualTo("localhost");

        settings = settings.with(Keys.HOSTS, List.of("*.shop.test", "shop.test", "other.test"));
        assertThat(TlsName.of(APP, settings)).isEqualTo("shop.test");

        settings = settings.with(Keys.TLS_NAME, Optional.of("inner.test"));
        assertThat(TlsName.of(APP, settings)).isEqualTo("inner.test");
    }
}
