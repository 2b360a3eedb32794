package io.wakeline.tls;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http2.Http2SecurityUtil;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import io.wakeline.net.fastpath.TlsCloseHandler;
import io.wakeline.problem.Problem;
import io.wakeline.time.Scheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import javax.net.ssl.SSLException;

/** TLS with the certificates of one folder, which are reloaded when they change. Thread-safe. */
public final class ServerTls {
    private static final Duration POLL_EVERY = Duration.ofMillis(500);

    private final CertificateFolder certificates;
    private final SslContext context;
    private final Scheduler scheduler;

    private ServerTls(Path folder, Scheduler scheduler) throws SSLException {
        this.scheduler = scheduler;
        CertificateSelector selector = new CertificateSelector(InstantSource.system());
        certificates = new CertificateFolder(folder, selector, InstantSource.system());
        context = SslContextBuilder.forServer(selector)
                .sslProvider(SslProvider.JDK)
                .protocols("TLSv1.3", "TLSv1.2")
                .ciphers(Http2SecurityUtil.CIPHERS, SupportedCipherSuiteFilter.INSTANCE)
                .applicationProtocolConfig(new ApplicationProtocolConfig(
                        ApplicationProtocolConfig.Protocol.ALPN,
                        ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                        ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                        ApplicationProtocolNames.HTTP_2,
                        ApplicationProtocolNames.HTTP_1_1))
                .build();
    }

    /** Reads the folder now, and from then on in tasks of the scheduler, which block on the disk. */
    public static ServerTls watching(Path folder, Scheduler scheduler) throws SSLException {
        ServerTls tls = new ServerTls(folder, scheduler);
        scheduler.after(POLL_EVERY, tls::poll);
        return tls;
    }

    private void poll() {
        try {
            certificates.poll();
        } finally {
            scheduler.after(POLL_EVERY, this::poll);
        }
    }

    public List<Problem> problems() {
        return certificates.problems();
    }

    /** The first handler of a new connection. */
    public TlsCloseHandler newHandler(ByteBufAllocator allocator) {
        return new TlsCloseHandler(context.newEngine(allocator));
    }
}
