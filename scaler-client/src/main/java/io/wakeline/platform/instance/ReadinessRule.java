package io.wakeline.platform.instance;

import io.wakeline.probe.Probe;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.ProbeResult.Outcome;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.HttpValues;
import io.wakeline.settings.value.Protocol;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What an instance is asked, and which answers mean that it is ready.
 *
 * @param path the {@code ready-path}
 * @param servedPath the first path prefix that the app serves, if it gets HTTP requests at all
 * @param host the first exact name among the app's hosts
 * @param portless whether it is a worker that nothing connects to
 */
public record ReadinessRule(
        Protocol protocol,
        Optional<String> path,
        Optional<Command> command,
        Optional<String> servedPath,
        Optional<String> host,
        Optional<String> tlsName,
        boolean portless) {
    private static final Pattern UNSAFE = Pattern.compile("[^!-~]+");
    // A host may hold underscores or be an IPv6 address, and the JDK refuses those as server names.
    private static final Pattern SERVER_NAME = Pattern.compile("(?!-|.*(\\.-|-\\.|-$))[a-z0-9.-]+");

    public static ReadinessRule of(Settings settings) {
        Protocol protocol = settings.get(Keys.PROTOCOL);
        List<String> hosts = settings.get(Keys.HOSTS);
        // An app that nothing leads to, such as a database that others need, may speak anything.
        boolean getsHttp = protocol != Protocol.TCP
                && (!hosts.isEmpty() || settings.get(Keys.LISTEN).isPresent());
        return new ReadinessRule(
                protocol,
                settings.get(Keys.READY_PATH),
                settings.get(Keys.READY_COMMAND),
                getsHttp
                        ? Optional.of(
                                settings.get(Keys.STRIP_PREFIX)
                                        ? "/"
                                        : settings.get(Keys.PATHS).get(0))
                        : Optional.empty(),
                HttpValues.firstExactHost(hosts),
                settings.get(Keys.TLS_NAME),
                isPortless(settings));
    }

    private static boolean isPortless(Settings settings) {
        return settings.get(Keys.QUEUE).isPresent()
                && settings.get(Keys.HOSTS).isEmpty()
                && settings.get(Keys.PREVIEW_HOSTS).isEmpty()
                && Stream.of(Keys.LISTEN, Keys.PORT, Keys.READY_PATH, Keys.BUSY_PATH)
                        .allMatch(key -> settings.get(key).isEmpty());
    }

    /** For the log. */
    public String where(int port) {
        return portless ? "" : " on port " + port;
    }

    public boolean speaksHttp() {
        return servedPath.isPresent();
    }

    /** What must pass before the command is run, if there is one. */
    public Probe probe(int port) {
        if (path.isEmpty() && (command.isPresent() || !speaksHttp())) {
            return Probe.CONNECT;
        }
        // An app that checks Host must allow the names that its requests arrive with.
        List<Map.Entry<String, String>> headers = List.of(
                Map.entry("Host", Probe.escape(host.orElse("localhost:" + port), UNSAFE)),
                Map.entry("User-Agent", "Wakeline-Probe"),
                Map.entry("Accept", "*/*"));
        if (isGrpcHealthCheck()) {
            return new Probe(Probe.Kind.GRPC_HEALTH, "", headers, true);
        }
        return switch (protocol) {
            case HTTP1, TCP -> new Probe(Probe.Kind.HTTP, target(), headers, true);
            case H2C -> new Probe(Probe.Kind.H2C, target(), headers, true);
            case HTTPS ->
                new Probe(Probe.Kind.HTTPS, target(), headers, true)
                        .withServerName(tlsName.or(() -> host)
                                .or(() -> Optional.of("localhost"))
                                .filter(SERVER_NAME.asMatchPredicate())
                                .orElse(null));
        };
    }

    public boolean passes(ProbeResult result) {
        if (isGrpcHealthCheck()) {
            return result.grpcServing();
        }
        int status = result.status();
        boolean responded = result.connected() && result.outcome() != Outcome.NO_ANSWER;
        return path.isPresent() ? status >= 200 && status < 400 : responded && status != 502 && status != 503;
    }

    /** A result that did not pass, for the log. */
    public String describe(ProbeResult result) {
        if (!result.connected()) {
            return "nothing listens there";
        }
        if (result.outcome() == Outcome.NO_ANSWER) {
            return "it hangs up, or does not speak "
                    + switch (protocol) {
                        case HTTP1 ->
                            "HTTP/1.1 (a gRPC server needs 'protocol: h2c', and one with TLS 'protocol: https')";
                        case H2C -> "HTTP/2";
                        case HTTPS -> "HTTP/1.1 over TLS";
                        case TCP -> "HTTP/1.1, as ready-path needs (ready-command suits any protocol)";
                    };
        }
        if (isGrpcHealthCheck()) {
            return "its gRPC health check does not say SERVING";
        }
        return "GET " + target() + (result.outcome() == Outcome.RESET ? " is reset" : " answers " + result.status());
    }

    /** A gRPC server answers no GET with success, so the path of its standard health check stands for that call. */
    private boolean isGrpcHealthCheck() {
        return protocol == Protocol.H2C && path.equals(Optional.of(Probe.GRPC_HEALTH_PATH));
    }

    private String target() {
        return Probe.escape(path.or(() -> servedPath).orElse("/"), UNSAFE);
    }

    /** With another command in place of the {@code ready-command}. */
    public ReadinessRule withCommand(Optional<Command> other) {
        return new ReadinessRule(protocol, path, other, servedPath, host, tlsName, portless);
    }
}
