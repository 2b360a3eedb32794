package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/**
 * An app that answers {@code /order} and then runs a job, which lasts until the file {@code go} is in its folder and
 * leaves the file {@code done}. Any other path tells the number of jobs.
 */
final class JobApp {
    private static final Semaphore ORDERS = new Semaphore(0);
    private static volatile int jobs;

    private JobApp() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path folder = Path.of(args[0]);
        HttpServer server = HttpServer.create(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(System.getenv("PORT"))), 0);
        server.createContext("/", exchange -> {
            if (exchange.getRequestURI().getPath().equals("/order")) {
                jobs = 1;
                ORDERS.release();
            }
            exchange.sendResponseHeaders(200, 2);
            exchange.getResponseBody().write((jobs + "\n").getBytes(US_ASCII));
            exchange.close();
        });
        server.start();
        ORDERS.acquire();
        while (!Files.exists(folder.resolve("go"))) {
            Thread.sleep(20);
        }
        Files.createFile(folder.resolve("done"));
        jobs = 0;
    }
}
