package io.wakeline.cli;

import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpVersion;
import io.wakeline.config.Config;
import io.wakeline.config.ConfigFile;
import io.wakeline.problem.ConfigException;
import io.wakeline.server.LibraryDefaults;
import io.wakeline.server.LocalServer;
import io.wakeline.server.Server;
import io.wakeline.settings.Settings;
import io.wakeline.warmup.WarmUp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;

/** Goes through a start and a few requests, so that the JVM can archive the classes that every start loads. */
@Command(name = "rehearse", hidden = true)
final class RehearseCommand implements Callable<Integer> {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    /** Enough for its classes, and for the profiles that Java 25 stores. Longer ones showed no gain. */
    private static final Duration WARM_UP = Duration.ofMillis(300);

    @Override
    public Integer call() throws IOException, ConfigException {
        HttpServer app = LibraryDefaults.vertx()
                .createHttpServer()
                .requestHandler(request -> request.response().end("ok"))
                .listen(0, ANY_PORT.getAddress().getHostAddress())
                .await();
        Path file = Files.createTempFile("wakeline", ".yaml");
        try {
            Files.writeString(file, """
    apps:
      app: {hosts: ["*"], port: %d, command: "true", stop-command: "true", timeout: 10s}
    """.formatted(app.actualPort()));
            ServeFlags flags = new ServeFlags();
            flags.listen = ANY_PORT;
            flags.admin = ANY_PORT;
            flags.warmUp = Duration.ZERO;
            Config config = ConfigFile.read(file, Settings.DEFAULTS);
            LocalServer local = new LocalServer(flags.options(), Optional.empty());
            try {
                Server.Ports ports = local.start(config.revisions(), config::problems);
                get(ports.traffic(), "/", HttpVersion.HTTP_1_1);
                // Or the first HTTP/2 client would hold up its event loop while those classes load.
                get(ports.traffic(), "/", HttpVersion.HTTP_2);
                get(ports.admin(), "/api/v1/status", HttpVersion.HTTP_1_1);
                get(ports.admin(), "/metrics", HttpVersion.HTTP_1_1);
                WarmUp.inBackground(WARM_UP, () -> false).join();
            } finally {
                local.stop(Duration.ZERO);
            }
        } finally {
            app.close();
            Files.delete(file);
        }
        return 0;
    }

    private static void get(InetSocketAddress address, String path, HttpVersion version) {
        HttpClient client = LibraryDefaults.vertx()
                .createHttpClient(
                        new HttpClientOptions().setProtocolVersion(version).setHttp2ClearTextUpgrade(false));
        client.request(HttpMethod.GET, address.getPort(), address.getAddress().getHostAddress(), path)
                .compose(request ->
                        request.send().expecting(HttpResponseExpectation.SC_OK).compose(HttpClientResponse::body))
                .timeout(20, TimeUnit.SECONDS)
                .eventually(client::close)
                .await();
    }
}
