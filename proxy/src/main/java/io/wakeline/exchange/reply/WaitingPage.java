package io.wakeline.exchange.reply;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.hold.ColdStartTimer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;

/** What a browser is shown in place of a long wait. The page holds nothing from the request or the settings. */
public final class WaitingPage {
    private static final String TEMPLATE = template();

    private WaitingPage() {}

    /** Whether a browser is loading a page, which it can load again with no harm done. */
    public static boolean appliesTo(RequestHead request) {
        HttpHeaders headers = request.headers();
        if (!request.method().equals(HttpMethod.GET) || request.upgrade() != null || request.length() != 0) {
            return false;
        }
        String mode = headers.get("Sec-Fetch-Mode");
        if (mode != null) {
            return mode.equalsIgnoreCase("navigate");
        }
        // Browsers send that field only to HTTPS and localhost. The others here are scripts that ask for HTML too.
        return headers.get(HttpHeaderNames.ACCEPT, "").toLowerCase(Locale.ROOT).contains("text/html")
                && !headers.contains("X-Requested-With")
                && !headers.contains("HX-Request")
                && !request.userAgent().startsWith("Java/");
    }

    public static LocalReply showing(ColdStartTimer.Progress progress) {
        return Outcome.WAITING_PAGE.because(TEMPLATE.replace("{elapsed}", Long.toString(progress.elapsed() / 1_000_000))
                .replace("{expected}", Long.toString(progress.expected().orElse(0) / 1_000_000)));
    }

    private static String template() {
        try (InputStream page = Objects.requireNonNull(WaitingPage.class.getResourceAsStream("waiting-page.html"))) {
            return new String(page.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
