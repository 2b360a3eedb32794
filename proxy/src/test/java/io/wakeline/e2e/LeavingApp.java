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
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * An app that gives its process id as its version, with the journal and barriers of a {@link ScriptedApp}. A POST
 * passes the barrier that its path names. After {@code GET /leave} it stops listening and ends each connection with its
 * next answer, as a server does that is shutting down, but never exits.
 */
final class LeavingApp {
    private final Path folder;
    private final ServerSocket server;

    private LeavingApp(Path folder, ServerSocket server) {
        this.folder = folder;
        this.server = server;
    }

    static List<String> command(ScriptedAppControl script) {
        return Jvm.command(
                "-XX:-UsePerfData",
                "-cp",
                Jvm.testClasses(),
                LeavingApp.class.getName(),
                script.folder().toString());
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        int port = Integer.parseInt(System.getenv("PORT"));
        LeavingApp app = new LeavingApp(Path.of(args[0]), new ServerSocket(port, 50, InetAddress.getLoopbackAddress()));
        app.note("started");
        try {
            while (true) {
                Socket socket = app.server.accept();
                new Thread(() -> app.serve(socket)).start();
            }
        } catch (SocketException left) {
            Thread.currentThread().join();
        }
    }

    private void serve(Socket socket) {
        try (socket) {
            InputStream in = new BufferedInputStream(socket.getInputStream());
            for (boolean last = false; !last; ) {
                String[] request = Message.readHead(in).readBody(in).firstLine().split(" ", -1);
                if (request[0].equals("POST")) {
                    work(folder.resolve(request[1].substring(1) + ".shut"));
                } else if (request[1].equals("/leave")) {
                    server.close();
                }
                last = server.isClosed();
                String head = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nX-Version: "
                        + ProcessHandle.current().pid();
                socket.getOutputStream()
                        .write((head + (last ? "\r\nConnection: close" : "") + "\r\n\r\n").getBytes(ISO_8859_1));
            }
        } catch (IOException | InterruptedException ended) {
            // This is how every other connection ends.
        }
    }

    /** Notes as "began" only a request that finds its barrier closed. */
    private void work(Path barrier) throws IOException, InterruptedException {
        Thread.sleep(30);
        if (Files.exists(barrier)) {
            note("began");
            while (Files.exists(barrier)) {
                Thread.sleep(20);
            }
        }
    }

    private void note(String event) throws IOException {
        Files.writeString(
                folder.resolve("journal"), event + " " + ProcessHandle.current().pid() + "\n", CREATE, APPEND);
    }
}
