package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("programs")
class StatusPageIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void itFollowsAThousandAppsOnADesktopAndAPhoneAndTextStaysText() throws Exception {
        App shop = wakeline.app("shop", "ignore-user-agents: <b>bold</b>");
        wakeline.edit(apps -> IntStream.range(0, 1000)
                .forEach(i -> apps.put("app-" + i, Map.of("hosts", "app-" + i + ".test", "command", "true"))));
        String page = "http://127.0.0.1:" + wakeline.admin().port() + "/";
        try (Browser browser = new Browser()) {
            browser.open(page);
            browser.awaitText("0 of 1002", "902 more", "local (leader)");

            assertThat(shop.get("/x", "User-Agent: " + MARKUP).statusAndOutcome())
                    .isEqualTo("200");
            browser.awaitText("1 of 1002", "GET shop.test/x from 127.0.0.1 (" + MARKUP + ")");
            await().until(() -> browser.ask("document.querySelectorAll('#starts .stages i').length")
                    .equals(3L));
            assertThat(browser.ask("document.querySelector('#revisions a').textContent"))
                    .isEqualTo("shop");
            assertThat(browser.ask("document.querySelector('[data-series=ready] b').textContent"))
                    .isEqualTo("1");

            browser.type("#filter", "app-999");
            assertThat(browser.ask("document.querySelectorAll('#revisions tr').length"))
                    .isEqualTo(1L);
            browser.click("#events a");
            browser.awaitText("Last woken by", "<b>bold</b>");
            assertThat(browser.ask("document.querySelectorAll('img, #details b').length"))
                    .isEqualTo(0L);

            Object light = browser.ask("getComputedStyle(document.body).backgroundColor");
            browser.becomeDarkPhone();
            assertThat(browser.ask("getComputedStyle(document.body).backgroundColor"))
                    .isNotEqualTo(light);
            assertThat(browser.ask("document.documentElement.scrollWidth")).isEqualTo(375L);
            browser.photograph("status-page-phone");
            assertThat(
                            browser.ask(
                                    "performance.getEntriesByType('resource').every(one => one.name.startsWith(location.origin))"))
                    .isEqualTo(true);
            assertThat(browser.complaints()).isEmpty();

            wakeline.running().terminate();
            browser.awaitText("Wakeline does not answer");
        }
    }
}
