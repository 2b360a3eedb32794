package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A server that takes one connection at a time, prints each request line and answers 200, or 404 for /missing. */
final class SampleApp {
    private SampleApp() {}

    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of("app.pid"), ProcessHandle.current().pid() + "\n");
        try (ServerSocket server = new ServerSocket(Integer.parseInt(args[1]), 50, InetAddress.getByName(args[0]))) {
            while (true) {
                try (Socket socket = server.accept()) {
                    String head = readHead(socket);
                    if (!head.isEmpty()) {
                        System.out.println(head.lines().findFirst().orElseThrow());
                        answer(socket, head.contains("/missing") ? 404 : 200);
                    }
                }
            }
        }
    }

    static String readHead(Socket socket) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII));
        StringBuilder head = new StringBuilder();
        for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
            head.append(line).append('\n');
        }
        return head.toString();
    }

    static void answer(Socket socket, int status) throws IOException {
        socket.getOutputStream().write(("HTTP/1.1 " + status + " X\r\n\r\n").getBytes(US_ASCII));
    }
}
