package io.wakeline.loadtest.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Instant;

/** The answer to a single GET, and the instant at which its last byte was read. */
public record TimedResponse(int status, String body, Instant arrived) {
    private static final int TIMEOUT_MILLIS = 60_000;

    /** Reads on the calling thread, so that no hand-over between threads is in the timing. */
    public static TimedResponse get(URI url) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        connection.setInstanceFollowRedirects(false);
        int status = connection.getResponseCode();
        try (InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            String body = in == null ? "" : new String(in.readAllBytes(), UTF_8);
            return new TimedResponse(status, body, Instant.now());
        }
    }
}
