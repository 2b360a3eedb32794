package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The process behind an {@link App}. It answers with the head of the request it got, after running the steps of the
 * request's {@code X-Script} field, which are separated by commas:
 *
 * <ul>
 *   <li>{@code pass BARRIER} waits while the test keeps that barrier closed
 *   <li>{@code pause MILLISECONDS}
 *   <li>{@code chunk} starts a chunked response if there is none yet, and sends a line
 *   <li>{@code crash} ends the process
 * </ul>
 *
 * It echoes WebSocket messages, and has the {@link GibibyteBody} paths. It passes the barrier {@code start} before it
 * listens and {@code accept} before each connection. A barrier is a file in its folder, where it also keeps a journal
 * of what it saw. Probes, and requests for {@code /}, are left out.
 */
final class ScriptedApp {
    private final Path folder;
    private final String version;
    private final AtomicInteger running = new AtomicInteger();

    private ScriptedApp(Path folder, String version) {
        this.folder = folder;
        this.version = version;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        new ScriptedApp(Path.of(args[0]), args[1]).listen();
    }

    private void listen() throws IOException, InterruptedException {
        note("started " + ProcessHandle.current().pid());
        System.out.println("scripted app is starting");
        awaitBarrier("start");
        int port = Integer.parseInt(System.getenv("PORT"));
        int backlog = Integer.parseInt(System.getenv().getOrDefault("BACKLOG", "4096"));
        try (ServerSocket server = new ServerSocket(port, backlog, InetAddress.getLoopbackAddress())) {
            while (true) {
                awaitBarrier("accept");
                Socket socket = server.accept();
                new Thread(() -> serve(socket)).start();
            }
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            while (true) {
                Message head = Message.readHead(in);
                if (head.firstLine().startsWith("GET / ") || "Wakeline-Probe".equals(head.header("User-Agent"))) {
                    send(socket, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");
                } else if ("websocket".equals(head.header("Upgrade"))) {
                    WebSocketEcho.serve(head, in, socket.getOutputStream());
                    return;
                } else if (head.firstLine().contains(GibibyteBody.PATH)) {
                    GibibyteBody.serve(head, in, socket.getOutputStream());
                } else {
                    note("began " + head.firstLine());
                    Message request = head.readBody(in);
                    note("received " + head.firstLine());
                    answer(request, socket);
                }
            }
        } catch (IOException | InterruptedException ended) {
            // This is how every connection ends. The journal shows how far its last request got.
        }
    }

    private void answer(Message request, Socket socket) throws IOException, InterruptedException {
        String head = "HTTP/1.1 200 OK\r\nX-Version: " + version + "\r\nX-Running: " + running.incrementAndGet()
                + "\r\nX-Body-Length: " + request.body().length() + "\r\n";
        boolean chunked = false;
        try {
            for (String step : Objects.toString(request.header("X-Script"), "").split(",", -1)) {
                String[] words = step.strip().split(" ", 2);
                switch (words[0]) {
                    case "" -> {}
                    case "pass" -> awaitBarrier(words[1]);
                    case "pause" -> Thread.sleep(Long.parseLong(words[1]));
                    case "crash" -> Runtime.getRuntime().halt(1);
                    case "chunk" -> {
                        send(socket, (chunked ? "" : head + "Transfer-Encoding: chunked\r\n\r\n") + "6\r\nchunk\n\r\n");
                        chunked = true;
                    }
                    default -> throw new IllegalArgumentException("Unknown step: " + step);
                }
            }
        } finally {
            // Before the last byte, since that frees the slot for the next request.
            running.decrementAndGet();
        }
        String echo = request.firstLine() + "\r\n" + String.join("\r\n", request.fields()) + "\r\n\r\n";
        send(socket, chunked ? "0\r\n\r\n" : head + "Content-Length: " + echo.length() + "\r\n\r\n" + echo);
    }

    private void awaitBarrier(String barrier) throws InterruptedException {
        while (Files.exists(folder.resolve(barrier + ".shut"))) {
            Thread.sleep(20);
        }
    }

    private void note(String event) throws IOException {
        Files.writeString(folder.resolve("journal"), event + "\n", CREATE, APPEND);
    }

    private static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }
}
