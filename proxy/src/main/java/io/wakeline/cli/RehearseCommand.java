package io.wakeline.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.HttpVersion;
import io.wakeline.config.Config;
import io.wakeline.config.ConfigFile;
import io.wakeline.problem.ConfigException;
import io.wakeline.server.LibraryDefaults;
import io.wakeline.server.LocalServer;
import io.wakeline.server.Server;
import io.wakeline.settings.Settings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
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

    @Override
    public Integer call() throws IOException, ConfigException {
        Path file = Files.createTempFile("wakeline", ".yaml");
        try (ServerSocket app = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
            Thread answering = new Thread(() -> answer(app), "wakeline-rehearsal");
            answering.setDaemon(true);
            answering.start();
            Files.writeString(file, """
    apps:
      app: {hosts: ["*"], port: %d, command: "true", stop-command: "true", timeout: 10s}
    """.formatted(app.getLocalPort()));
            ServeFlags flags = new ServeFlags();
            flags.listen = ANY_PORT;
            flags.admin = ANY_PORT;
            Config config = ConfigFile.read(file, Settings.DEFAULTS);
            LocalServer local = new LocalServer(flags.options(), Optional.empty());
            try {
                Server.Ports ports = local.start(config.revisions(), config::problems);
                get(ports.traffic(), "/");
                getInHttp2(ports.traffic());
                get(ports.admin(), "/api/v1/status");
                get(ports.admin(), "/metrics");
            } finally {
                local.stop(Duration.ZERO);
            }
        } finally {
            Files.delete(file);
        }
        return 0;
    }

    private static void answer(ServerSocket app) {
        while (!app.isClosed()) {
            try (Socket socket = app.accept()) {
                socket.setSoTimeout(1000);
                BufferedReader request = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
                if (request.lines().anyMatch(String::isEmpty)) {
                    socket.getOutputStream()
                            .write("HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok"
                                    .getBytes(US_ASCII));
                }
            } catch (IOException | UncheckedIOException e) {
                // A probe that only connects, or the end of the rehearsal.
            }
        }
    }

    /** Or the first HTTP/2 client would hold up its event loop while those classes load. */
    private static void getInHttp2(InetSocketAddress address) {
        HttpClient client = LibraryDefaults.vertx()
                .createHttpClient(new HttpClientOptions()
                        .setProtocolVersion(HttpVersion.HTTP_2)
                        .setHttp2ClearTextUpgrade(false));
        client.request(HttpMethod.GET, address.getPort(), address.getAddress().getHostAddress(), "/")
                .compose(request ->
                        request.send().expecting(HttpResponseExpectation.SC_OK).compose(HttpClientResponse::body))
                .timeout(20, TimeUnit.SECONDS)
                .eventually(client::close)
                .await();
    }

    private static void get(InetSocketAddress address, String path) throws IOException {
        try (Socket socket = new Socket(address.getAddress(), address.getPort())) {
            socket.setSoTimeout(20_000);
            socket.getOutputStream()
                    .write(("GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
                            .getBytes(US_ASCII));
            if (!new String(socket.getInputStream().readAllBytes(), US_ASCII).startsWith("HTTP/1.1 200 ")) {
                throw new IOException("the rehearsal got no 200 for " + path);
            }
        }
    }
}
