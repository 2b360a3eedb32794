package io.wakeline.http1;

import io.wakeline.problem.Problem;
import io.wakeline.tls.ManualPolls;
import io.wakeline.tls.TestPair;
import io.wakeline.tls.UpstreamTls;
import io.wakeline.upstream.ConnectionPools;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** A {@link ProxyFixture} whose app has {@code protocol: https} and the name app.test, with a CA file to rewrite. */
final class HttpsFixture implements AutoCloseable {
    /** The app's end of a connection, with the layers below it. */
    record Accepted(RawConnection app, SSLSocket tls, RawConnection tcp) {}

    private final Path caFile = Files.createTempFile("wakeline-ca", ".pem");
    private final ManualPolls polls = new ManualPolls();

    final TestPair ca = TestPair.ca("Test CA");
    final SSLContext valid = ca.issue(30, "app.test").serverContext();
    final ProxyFixture proxy;

    HttpsFixture() throws Exception {
        this(ConnectionPools.HANDSHAKE_TIMEOUT.multipliedBy(3));
    }

    HttpsFixture(Duration handshakeTimeout) throws Exception {
        Files.writeString(caFile, ca.certificatePem());
        UpstreamTls tls = UpstreamTls.watching(caFile, polls);
        proxy = new ProxyFixture(transport -> new ConnectionPools(transport, tls, handshakeTimeout));
        proxy.set("protocol=https", "tls-name=app.test").awake();
    }

    void trustOnly(TestPair other) throws Exception {
        Files.writeString(caFile, other.certificatePem());
        polls.settle();
    }

    Accepted accept() throws IOException {
        return accept(valid, parameters -> {});
    }

    Accepted accept(String version) throws IOException {
        return accept(valid, parameters -> parameters.setProtocols(new String[] {version}));
    }

    /** Shakes hands on the next connection that begins a handshake. */
    Accepted accept(SSLContext context, Consumer<SSLParameters> configure) throws IOException {
        RawConnection tcp = proxy.instance.accept();
        Socket plain = tcp.untimedSocket();
        SSLSocket tls = (SSLSocket) context.getSocketFactory().createSocket(plain, tcp.takeBuffered(), false);
        SSLParameters parameters = tls.getSSLParameters();
        configure.accept(parameters);
        tls.setSSLParameters(parameters);
        RawConnection app = new RawConnection(tls);
        tls.startHandshake();
        return new Accepted(app, tls, tcp);
    }

    List<String> problems() {
        return proxy.interceptor.problems().stream().map(Problem::message).toList();
    }

    @Override
    public void close() throws Exception {
        proxy.close();
        Files.delete(caFile);
    }
}
