package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;

/** Listens on an instance's port in its place, so that a test decides each answer and its moment. */
final class FakeApp implements AutoCloseable {
    private final ServerSocket server = new ServerSocket();

    FakeApp(int port) throws IOException {
        server.bind(LoopbackPorts.address(port));
        server.setSoTimeout(30_000);
    }

    Socket accept() throws IOException {
        Socket socket = server.accept();
        socket.setSoTimeout(30_000);
        return socket;
    }

    /** Answers the next request with this text, and returns the request's head. */
    String reply(String text) throws IOException {
        try (Socket socket = accept()) {
            String head = SampleApp.readHead(socket);
            socket.getOutputStream().write(text.getBytes(US_ASCII));
            return head;
        }
    }

    String reply(int status) throws IOException {
        return reply("HTTP/1.1 " + status + " X\r\n\r\n");
    }

    /** Whether a connection waits to be accepted. It is then closed. */
    boolean hasCaller() throws IOException {
        server.setSoTimeout(1);
        try {
            server.accept().close();
            return true;
        } catch (SocketTimeoutException none) {
            return false;
        } finally {
            server.setSoTimeout(30_000);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
