package io.wakeline.loadtest.memory;

import io.wakeline.loadtest.harness.LoadTestFailure;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Clients that send GETs and wait. */
final class WaitingClients implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 60_000;

    private final List<Socket> sockets = new ArrayList<>();
    private final URI url;
    private final boolean http2;
    private final int perConnection;
    private int sent;

    WaitingClients(URI url, boolean http2, int streams) {
        this.url = url;
        this.http2 = http2;
        this.perConnection = http2 ? streams : 1;
    }

    void growTo(int requests) {
        try {
            while (sent < requests) {
                connect(Math.min(perConnection, requests - sent));
            }
        } catch (IOException e) {
            throw new LoadTestFailure("connection " + sockets.size() + " failed: " + e.getMessage());
        }
    }

    private void connect(int requests) throws IOException {
        Socket socket = new Socket(url.getHost(), url.getPort());
        sockets.add(socket);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.setSoLinger(true, 0); // A reset ends the request at once, and leaves no port in TIME_WAIT.
        socket.getOutputStream().write(http2 ? BrowserRequests.http2(requests) : BrowserRequests.http1());
        if (http2 && socket.getInputStream().read() >= 0) {
            socket.getOutputStream().write(BrowserRequests.settingsAcknowledgement());
        }
        sent += requests;
    }

    @Override
    public void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
