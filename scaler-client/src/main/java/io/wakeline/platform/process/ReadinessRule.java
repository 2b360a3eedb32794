package io.wakeline.platform.process;

import io.wakeline.probe.Probe;
import io.wakeline.probe.ProbeResult;
import io.wakeline.probe.ProbeResult.Outcome;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What an instance is asked, and which answers mean that it is ready. */
record ReadinessRule(Protocol protocol, Optional<String> path, List<String> hosts) {
    private static final Pattern UNSAFE = Pattern.compile("[^!-~]+");

    static ReadinessRule of(Settings settings) {
        return new ReadinessRule(settings.get(Keys.PROTOCOL), settings.get(Keys.READY_PATH), settings.get(Keys.HOSTS));
    }

    Probe probe(int port) {
        // An app that no host leads to, such as a database, need not speak HTTP.
        if (path.isEmpty() && hosts.isEmpty()) {
            return Probe.CONNECT;
        }
        // An app that checks Host must allow the names that its requests arrive with.
        String host =
                hosts.stream().filter(name -> !name.startsWith("*")).findFirst().orElse("localhost:" + port);
        List<Map.Entry<String, String>> headers = List.of(
                Map.entry("Host", Probe.escape(host, UNSAFE)),
                Map.entry("User-Agent", "Wakeline-Probe"),
                Map.entry("Accept", "*/*"));
        return isGrpcHealthCheck()
                ? new Probe(Probe.Kind.GRPC_HEALTH, "", headers, true)
                : new Probe(protocol == Protocol.H2C ? Probe.Kind.H2C : Probe.Kind.HTTP, target(), headers, true);
    }

    boolean passes(ProbeResult result) {
        if (isGrpcHealthCheck()) {
            return result.grpcServing();
        }
        int status = result.status();
        boolean responded = result.connected() && result.outcome() != Outcome.NO_ANSWER;
        return path.isPresent() ? status >= 200 && status < 400 : responded && status != 502 && status != 503;
    }

    /** A result that did not pass, for the log. */
    String describe(ProbeResult result) {
        if (!result.connected()) {
            return "nothing listens there";
        }
        if (result.outcome() == Outcome.NO_ANSWER) {
            return protocol == Protocol.H2C
                    ? "it hangs up, or does not speak HTTP/2"
                    : "it hangs up, or does not speak HTTP/1.1 (a gRPC server needs 'protocol: h2c')";
        }
        if (isGrpcHealthCheck()) {
            return "its gRPC health check does not say SERVING";
        }
        return "GET " + target() + (result.outcome() == Outcome.RESET ? " is reset" : " answers " + result.status());
    }

    /** A gRPC server answers no GET with success, so the path of its standard health check stands for that call. */
    private boolean isGrpcHealthCheck() {
        return protocol == Protocol.H2C && target().equals(Probe.GRPC_HEALTH_PATH);
    }

    private String target() {
        return Probe.escape(path.orElse("/"), UNSAFE);
    }
}
