package io.wakeline.cli;

import io.wakeline.admin.AdminToken;
import io.wakeline.listen.client.TrustedProxies;
import io.wakeline.observe.LogSetup;
import io.wakeline.problem.ConfigException;
import io.wakeline.server.ServerOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags of every command that serves traffic. */
final class ServeFlags {
    /** The forms of both logs. */
    enum LogFormat {
        TEXT,
        JSON
    }

    /** In {@code run --access-log wakeline.yaml}, the file is surely not meant to be written to. */
    static final class NotTheConfig implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's own choice
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec flag, Map<String, Object> info) {
            if (!args.isEmpty() && args.peek().matches("(?i).*\\.ya?ml")) {
                args.push("-");
            }
            return false;
        }
    }

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "The traffic port (default 127.0.0.1:8080). On Kubernetes it is :8080.")
    InetSocketAddress listen = new InetSocketAddress(InetAddress.getLoopbackAddress(), 8080);

    @Option(names = "--tls-listen", paramLabel = "HOST:PORT", description = "A second traffic port, which speaks TLS.")
    @Nullable
    InetSocketAddress tlsListen;

    @Option(
            names = "--tls-dir",
            paramLabel = "DIR",
            description = "Its PEM certificates and keys, reloaded when they change.")
    @Nullable
    Path tlsDir;

    @Option(
            names = "--upstream-ca",
            paramLabel = "FILE",
            description = "The PEM bundle that https instances are verified against (default: the JDK's CAs).")
    @Nullable
    Path upstreamCa;

    @Option(
            names = "--admin",
            paramLabel = "HOST:PORT",
            description = "The admin port (default 127.0.0.1:9090). On Kubernetes it is :9090.")
    InetSocketAddress admin = new InetSocketAddress(InetAddress.getLoopbackAddress(), 9090);

    @Option(
            names = "--admin-token-file",
            paramLabel = "FILE",
            description =
                    "The token that orders and logs need. Without it, a local Wakeline makes one, and on Kubernetes they are off.")
    @Nullable
    Path adminTokenFile;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Event loops for traffic (default: one for each core).")
    int threads = Runtime.getRuntime().availableProcessors();

    @Option(
            names = "--trusted-proxies",
            paramLabel = "RANGES",
            description =
                    "Addresses and CIDR ranges whose X-Forwarded-* headers are kept, or none (default: loopback).")
    TrustedProxies trustedProxies = TrustedProxies.parse(TrustedProxies.LOOPBACK);

    @Option(
            names = "--drain-timeout",
            paramLabel = "DURATION",
            description = "Time for requests to finish after SIGTERM (default 5m).")
    Duration drainTimeout = Duration.ofMinutes(5);

    @Option(
            names = "--warm-up",
            paramLabel = "DURATION",
            description = "The longest time spent compiling the request path ahead of load (default 8s; 0s for none).")
    Duration warmUp = Duration.ofSeconds(8);

    @Option(
            names = "--access-log",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "-",
            preprocessor = NotTheConfig.class,
            description = "Write a line for each request, to FILE or else to standard output.")
    String accessLog = "off";

    /** Applied as it is parsed, because a command logs before it serves. */
    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "The form of the log and the access log (default text).")
    void logFormat(LogFormat format) {
        LogSetup.json = format == LogFormat.JSON;
    }

    @Spec(Spec.Target.MIXEE)
    CommandSpec command = CommandSpec.create();

    /** With the defaults for a pod. */
    static ServeFlags forCluster() {
        ServeFlags flags = new ServeFlags();
        flags.listen = new InetSocketAddress(8080);
        flags.admin = new InetSocketAddress(9090);
        flags.trustedProxies = TrustedProxies.parse(TrustedProxies.LOOPBACK
                + ",10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,198.18.0.0/15,fc00::/7");
        return flags;
    }

    /** Also refuses what no flag's own parser can see. */
    ServerOptions options() throws ConfigException {
        if ((tlsListen == null) != (tlsDir == null)) {
            String message = tlsDir == null ? "--tls-listen needs --tls-dir" : "--tls-dir needs --tls-listen";
            throw new ParameterException(command.commandLine(), message);
        }
        if (tlsDir != null && !Files.isDirectory(tlsDir)) {
            throw new ParameterException(command.commandLine(), "--tls-dir: '" + tlsDir + "' is not a folder");
        }
        if (upstreamCa != null && !Files.isRegularFile(upstreamCa)) {
            String why = Files.notExists(upstreamCa) ? "does not exist" : "is not a regular file that can be read";
            throw new ParameterException(command.commandLine(), "--upstream-ca: '" + upstreamCa + "' " + why);
        }
        ServerOptions.Tls tls = tlsListen == null || tlsDir == null ? null : new ServerOptions.Tls(tlsListen, tlsDir);
        return new ServerOptions(
                listen,
                Optional.ofNullable(tls),
                Optional.ofNullable(upstreamCa),
                admin,
                AdminToken.of(Optional.ofNullable(adminTokenFile)),
                threads,
                trustedProxies,
                drainTimeout,
                warmUp,
                accessLog);
    }
}
