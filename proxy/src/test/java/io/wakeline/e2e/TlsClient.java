package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.wakeline.tls.TestPair;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** One TLS connection that shows what the JDK's client hides: whether the server said close_notify. */
final class TlsClient implements AutoCloseable {
    private final Socket plain;
    private final SSLSocket socket;
    private final InputStream in;
    private boolean transportEnded;

    /** With an empty host there is no SNI. */
    TlsClient(int port, String host, Consumer<SSLParameters> offer, TestPair... trusted) throws Exception {
        plain = new Socket(InetAddress.getLoopbackAddress(), port) {
            @Override
            public InputStream getInputStream() throws IOException {
                return new FilterInputStream(super.getInputStream()) {
                    @Override
                    public int read(byte[] bytes, int offset, int length) throws IOException {
                        int count = super.read(bytes, offset, length);
                        transportEnded |= count < 0;
                        return count;
                    }
                };
            }
        };
        plain.setSoTimeout((int) Waits.LIMIT.toMillis());
        socket = (SSLSocket) trusting(trusted).getSocketFactory().createSocket(plain, "127.0.0.1", port, false);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setServerNames(host.isEmpty() ? List.of() : List.of(new SNIHostName(host)));
        offer.accept(parameters);
        socket.setSSLParameters(parameters);
        try {
            socket.startHandshake();
            in = socket.getInputStream();
        } catch (IOException e) {
            plain.close();
            throw e;
        }
    }

    static SSLContext trusting(TestPair... pairs) throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (TestPair pair : pairs) {
            store.setCertificateEntry("trusted" + store.size(), pair.certificate());
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    SSLSocket socket() {
        return socket;
    }

    Certificate served() throws IOException {
        return socket.getSession().getPeerCertificates()[0];
    }

    TlsClient send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    Message head() throws IOException {
        return Message.readHead(in);
    }

    Message response() throws IOException {
        return head().readBody(in);
    }

    /** Reads to the end, and returns whether close_notify came before the socket's own end or a reset. */
    boolean endsWithCloseNotify() throws IOException {
        try {
            in.readAllBytes();
        } catch (SocketException | SSLException reset) {
            return false;
        }
        return !transportEnded;
    }

    @Override
    public void close() throws IOException {
        plain.close();
    }
}
