package io.wakeline.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.config.SetOverrides;
import io.wakeline.settings.Keys;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsNameTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "tls-name=Inner.test hosts=shop.test|inner.test",
                "hosts=*.shop.test,shop.test,other.test|shop.test",
                "hosts=* command=serve|localhost",
                "hosts=*|shop.team.svc"
            })
    void isTheSettingThenAHostThenWhereTheAppRuns(String settings, String name) throws Exception {
        assertThat(TlsName.of(new AppId("team", "shop"), SetOverrides.parse(List.of(settings.split(" ")), Keys::named)))
                .isEqualTo(name);
    }
}
