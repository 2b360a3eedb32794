package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("programs")
class WaitingPageIT {
    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @Test
    void aBrowserSeesProgressAndLandsOnThePageThatItAskedFor() throws Exception {
        App app = wakeline.app("shop", "waiting-page: 100ms");
        String url = "http://shop.test:" + wakeline.running().port() + "/cart?item=7#total";
        try (Browser browser = new Browser()) {
            app.script().block("start");
            browser.open(url);
            browser.awaitText("waking up", "s so far");
            await().ignoreExceptions().until(() -> browser.text().matches("(?s).*\\b([4-9]|\\d\\d) s so far.*"));
            app.script().unblock("start");

            browser.awaitText("GET /cart?item=7 HTTP/1.1");
            assertThat(browser.ask("location.href")).isEqualTo(url);
            assertThat(app.script().received()).containsOnlyOnce("GET /cart?item=7 HTTP/1.1");

            browser.open("about:blank");
            app.set("sleep-after: 1s");
            app.awaitAsleep();
            app.script().block("start");
            browser.open(url);
            await().ignoreExceptions()
                    .until(() ->
                            ((Number) browser.ask("document.querySelector('progress').value")).doubleValue() > 0.2);
            browser.photograph("waiting-page");
            assertThat(browser.text()).containsAnyOf("s to go", "longer than last time");
        }
    }
}
