package io.wakeline.loadtest.memory;

import io.wakeline.loadtest.harness.LoadTestFailure;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Clients that send their first message and wait. */
final class WaitingClients implements AutoCloseable {
    /** What they speak. */
    enum Kind {
        HTTP1,
        HTTP2,
        TCP
    }

    /** What a Postgres client sends before it waits. */
    private static final byte[] SSL_REQUEST = {0, 0, 0, 8, 4, (byte) 0xd2, 0x16, 0x2f};

    private static final int TIMEOUT_MILLIS = 60_000;

    private final List<Socket> sockets = new ArrayList<>();
    private final URI url;
    private final Kind kind;
    private final int perConnection;
    private int sent;

    WaitingClients(URI url, Kind kind, int streams) {
        this.url = url;
        this.kind = kind;
        this.perConnection = kind == Kind.HTTP2 ? streams : 1;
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
        socket.getOutputStream()
                .write(
                        switch (kind) {
                            case HTTP1 -> BrowserRequests.http1();
                            case HTTP2 -> BrowserRequests.http2(requests);
                            case TCP -> SSL_REQUEST;
                        });
        if (kind == Kind.HTTP2 && socket.getInputStream().read() >= 0) {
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
