package io.wakeline.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetOverridesTest {
    @Test
    void theLastValueWinsButVariablesAddUp() throws ConfigException {
        assertThat(SetOverrides.parse(List.of("timeout=1s", "env=A=1,B=1", " timeout = 2S", "env=B=x=y"), Keys::named))
                .isEqualTo(Settings.DEFAULTS
                        .with(Keys.TIMEOUT, Duration.ofSeconds(2))
                        .with(Keys.ENV, Map.of("A", "1", "B", "x=y")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            timeout    | --set: 'timeout' is not KEY=VALUE
            timout=5s  | --set: unknown setting 'timout'; did you mean 'timeout'?
            timeout=   | --set timeout: the value is missing
            port=http  | --set port: 'http' is not a whole number from 1 to 65535
            """)
    void aMistakeNamesTheFlag(String argument, String message) {
        assertThatThrownBy(() -> SetOverrides.parse(List.of(argument), Keys::named))
                .isInstanceOf(ConfigException.class)
                .hasMessage(message);
    }
}
