package io.wakeline.cli;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.PrintableText;
import io.wakeline.server.PortBinder;
import io.wakeline.tools.status.StatusReport;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "status", description = "Show a running Wakeline's revisions, and the reason for each state.")
final class StatusCommand implements Callable<Integer> {
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Parameters(
            paramLabel = "APP",
            arity = "0..1",
            description = "NAME or NAMESPACE/NAME, for its settings, instances and recent decisions.")
    String app = "";

    @Option(names = "--json", description = "Print JSON; with --watch, one line each time.")
    boolean json;

    @Option(names = "--watch", description = "Print it again each second that it has changed.")
    boolean watch;

    @Option(names = "--admin", paramLabel = "HOST:PORT", description = "Its admin port (default 127.0.0.1:9090).")
    InetSocketAddress admin = new InetSocketAddress(InetAddress.getLoopbackAddress(), 9090);

    @Override
    @SuppressWarnings("SystemConsoleNull") // Where there is always a console, clearing a pipe's screen does no harm.
    public Integer call() throws IOException, InterruptedException {
        String shown = report();
        System.out.print(shown);
        // A closed pipe ends it, as it would any other program.
        while (watch && !System.out.checkError()) {
            TimeUnit.SECONDS.sleep(1);
            String next;
            try {
                next = report();
            } catch (IOException e) {
                String line = PrintableText.of(String.valueOf(e.getMessage()));
                next = (json ? JsonObject.of("error", line).encode() : "wakeline: " + line) + "\n";
            }
            if (!next.equals(shown)) {
                shown = next;
                System.out.print((json ? "" : System.console() == null ? "\n" : CLEAR_SCREEN) + next);
            }
        }
        return 0;
    }

    private String report() throws IOException {
        StatusReport report = new StatusReport(get("/api/v1/status"));
        try {
            report = app.isEmpty()
                    ? report
                    : report.about(app, get("/api/v1/activity?app=" + URLEncoder.encode(app, StandardCharsets.UTF_8)));
        } catch (IllegalArgumentException e) {
            throw new IOException(e.getMessage(), e);
        }
        return !json
                ? report.text()
                : (watch ? report.json().encode() : report.json().encodePrettily()) + "\n";
    }

    private JsonObject get(String path) throws IOException {
        // One variable can give a server every address and this command its port.
        String address =
                admin.getAddress().isAnyLocalAddress() ? "127.0.0.1:" + admin.getPort() : PortBinder.show(admin);
        URLConnection connection =
                URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
        connection.setConnectTimeout(5000);
        connection.setReadTimeout(10_000);
        ((HttpURLConnection) connection).setInstanceFollowRedirects(false);
        try (InputStream body = connection.getInputStream()) {
            JsonObject answer = new JsonObject(new String(body.readAllBytes(), StandardCharsets.UTF_8));
            if (!(answer.getValue("revisions") instanceof JsonArray)) {
                throw new FileNotFoundException();
            }
            return answer;
        } catch (FileNotFoundException | DecodeException e) {
            throw new IOException(
                    "what answers at " + address + " is not Wakeline's admin port. Name that with --admin.", e);
        } catch (IOException e) {
            String failure = "no Wakeline answers at " + address + " (" + e.getMessage() + ")";
            throw new IOException(failure + ". Name its admin port with --admin.", e);
        }
    }
}
