package io.wakeline.loadtest.memory;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpServer;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Each load meets a fresh Wakeline, whose code is not compiled yet: the slowest case. */
@Command(name = "neighbours", description = "Times one app's requests while other clients flood or stall.")
public final class NoisyNeighbourBenchmark implements Callable<Integer> {
    private static final byte[] BLOCK = new byte[100_000];
    private static final int BLOCKS = 200;

    @Option(names = "--connections", description = "HTTP/2 connections, each with 1,000 GETs for an unknown host.")
    int connections = 100;

    @Option(names = "--downloads", description = "Clients that stall in a download of 20 MB.")
    int downloads = 700;

    @Option(names = "--seconds", description = "How long each load is watched.")
    int seconds = 10;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Goals goals = new Goals();

    @Override
    public Integer call() throws IOException, InterruptedException {
        // The server writes head and body apart, which with Nagle's algorithm costs a delayed ACK of 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        byte[] download = "GET / HTTP/1.1\r\nHost: large.localhost\r\n\r\n".getBytes(US_ASCII);
        try {
            measure("refusals that are read", connections, BrowserRequests.http2(1000), true);
            measure("refusals that are not read", connections, BrowserRequests.http2(1000), false);
            measure("stalled downloads", downloads, download, false);
        } finally {
            threads.shutdownNow();
        }
        return goals.finish();
    }

    private void measure(String load, int clients, byte[] sent, boolean reads)
            throws IOException, InterruptedException {
        HttpServer quietApp = app(1);
        HttpServer largeApp = app(BLOCKS);
        List<Socket> sockets = new ArrayList<>();
        try (TestHarness harness = TestHarness.open()) {
            Map<String, Object> quiet = settings(quietApp);
            Map<String, Object> large = new HashMap<>(settings(largeApp));
            large.putAll(Map.of("hosts", "large.localhost", "max-scale", 1));
            RunningWakeline wakeline =
                    RunningWakeline.start(harness, List.of(), Map.of("quiet", quiet, "large", large));
            longestWait(wakeline.url(), Duration.ofSeconds(1));
            try {
                for (int i = 0; i < clients; i++) {
                    sockets.add(new Socket(
                            InetAddress.getLoopbackAddress(), wakeline.url().getPort()));
                }
                sockets.forEach(socket -> threads.execute(() -> runClient(socket, sent, reads)));
                goals.atMost(
                        "Another app's longest wait in seconds, beside " + load,
                        longestWait(wakeline.url(), Duration.ofSeconds(seconds)),
                        1);
                goals.note(
                        "  MB in the kernel's queues of Wakeline's sockets",
                        SocketQueueBytes.of(wakeline.process()) / 1e6);
            } finally {
                for (Socket socket : sockets) {
                    socket.close();
                }
            }
        } finally {
            quietApp.stop(0);
            largeApp.stop(0);
        }
    }

    private void runClient(Socket socket, byte[] sent, boolean reads) {
        try {
            socket.getOutputStream().write(sent);
            if (reads) {
                socket.getInputStream().transferTo(OutputStream.nullOutputStream());
            }
        } catch (IOException ended) {
            // Wakeline has cut it, or the load is over.
        }
    }

    private static double longestWait(URI url, Duration watched) throws IOException, InterruptedException {
        long longest = 0;
        for (long began = System.nanoTime(); System.nanoTime() - began < watched.toNanos(); Thread.sleep(10)) {
            long asked = System.nanoTime();
            TimedResponse answer = TimedResponse.get(url);
            if (answer.status() != 200) {
                throw new LoadTestFailure("the other app's client got " + answer.status() + ": " + answer.body());
            }
            longest = Math.max(longest, System.nanoTime() - asked);
        }
        return longest / 1e9;
    }

    private static Map<String, Object> settings(HttpServer app) {
        return RunningWakeline.alreadyRunning(Loopback.url(app.getAddress().getPort()));
    }

    private HttpServer app(int blocks) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, (long) blocks * BLOCK.length);
                for (int i = 0; i < blocks; i++) {
                    exchange.getResponseBody().write(BLOCK);
                }
            }
        });
        server.start();
        return server;
    }
}
