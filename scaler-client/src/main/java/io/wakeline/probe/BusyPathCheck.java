package io.wakeline.probe;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Revision;
import io.wakeline.app.TlsName;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.HttpValues;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** Asks an instance's {@code busy-path}. The GET goes straight to the instance, so it is no request. */
public final class BusyPathCheck {
    /** A longer body is not read, and is not {@code 0} or {@code false}. */
    static final int MAX_BODY_BYTES = 1024;

    private static final Pattern UNSAFE = Pattern.compile("[^!-~]+");

    private BusyPathCheck() {}

    /** Completes normally within {@link BusyAnswer#TIME_LIMIT}. Without a {@code busy-path} the answer is idle. */
    public static CompletableFuture<BusyAnswer> ask(Prober prober, InetSocketAddress address, Revision revision) {
        Settings settings = revision.settings();
        Optional<String> path = settings.get(Keys.BUSY_PATH);
        if (path.isEmpty()) {
            return CompletableFuture.completedFuture(BusyAnswer.IDLE);
        }
        Probe probe = probe(path.get(), address.getPort(), settings)
                .withServerName(TlsName.of(revision.id().app(), settings));
        long deadline = System.nanoTime() + BusyAnswer.TIME_LIMIT.toNanos();
        return prober.probe(address, probe, BusyAnswer.TIME_LIMIT)
                .thenApply(result ->
                        answer("GET " + probe.target(), address.getPort(), result, System.nanoTime() - deadline >= 0));
    }

    private static Probe probe(String path, int port, Settings settings) {
        Probe.Kind kind =
                switch (settings.get(Keys.PROTOCOL)) {
                    case HTTP1, TCP -> Probe.Kind.HTTP;
                    case H2C -> Probe.Kind.H2C;
                    case HTTPS -> Probe.Kind.HTTPS;
                };
        // An app that checks Host must allow the names that its requests arrive with.
        String host = HttpValues.firstExactHost(settings.get(Keys.HOSTS))
                .or(() -> settings.get(Keys.TLS_NAME))
                .orElse("localhost:" + port);
        List<Map.Entry<String, String>> headers = List.of(
                Map.entry("Host", Probe.escape(host, UNSAFE)),
                Map.entry("User-Agent", "Wakeline-Probe"),
                Map.entry("Accept", "*/*"));
        return new Probe(kind, Probe.escape(path, UNSAFE), headers, true).withBodyLimit(MAX_BODY_BYTES);
    }

    private static BusyAnswer answer(String get, int port, ProbeResult result, boolean late) {
        return switch (result.outcome()) {
            case REFUSED -> BusyAnswer.notListening("nothing listens on port " + port);
            case UNREACHABLE -> BusyAnswer.unknown("port " + port + " cannot be reached");
            case NO_ANSWER ->
                BusyAnswer.unknown(get
                        + (late
                                ? " gets no whole answer within " + Durations.show(BusyAnswer.TIME_LIMIT)
                                : " is cut off, or is not answered in the app's protocol"));
            case RESET -> BusyAnswer.unknown(get + " is reset");
            case MALFORMED -> BusyAnswer.unknown(get + " gets a malformed answer");
            case ANSWERED -> {
                if (result.status() == 204 || (result.status() == 200 && saysIdle(result.body()))) {
                    yield BusyAnswer.IDLE;
                }
                String cause = get + " answers " + result.status();
                yield result.status() == 200 ? BusyAnswer.busy(cause) : BusyAnswer.unknown(cause);
            }
        };
    }

    private static boolean saysIdle(String body) {
        String word = body.strip();
        return body.length() <= MAX_BODY_BYTES && (word.equals("0") || word.equals("false"));
    }
}
