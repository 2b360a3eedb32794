package io.wakeline.tls;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Makes the TLS engines of connections to instances, each of which verifies its peer. Thread-safe. */
public final class ClientEngines {
    /**
     * The JDK keeps no session for a peer without a port, so none is ever resumed. A resumed session skips the
     * verification, and the JDK would offer it to any instance with the same name and port.
     */
    private static final int NO_PORT = -1;

    private final SSLContext context;

    /** With null, the JDK's own CAs are trusted. */
    ClientEngines(@Nullable List<Certificate> trusted) {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(trusted == null ? null : store(trusted));
            X509ExtendedTrustManager jdk = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
            context = SSLContext.getInstance("TLS");
            context.init(null, new TrustManager[] {new InstanceVerifier(jdk, trusted != null)}, null);
            context.getClientSessionContext().setSessionCacheSize(1); // 0 would mean no limit.
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("the trusted CAs cannot be loaded: " + e.getMessage(), e);
        }
    }

    private static KeyStore store(List<Certificate> certificates) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (Certificate certificate : certificates) {
            store.setCertificateEntry(Integer.toString(store.size()), certificate);
        }
        return store;
    }

    /**
     * An engine that accepts only a certificate for {@code name}, a host name or an address.
     *
     * @throws IllegalArgumentException if no certificate can have that name
     */
    public SSLEngine create(String name, boolean offerHttp2) {
        String host = name.startsWith("[") ? name.substring(1, name.length() - 1) : name;
        SSLEngine engine = context.createSSLEngine(host, NO_PORT);
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(new String[] {"TLSv1.3", "TLSv1.2"});
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        // SNI takes no address (RFC 6066, 3). Left to itself, the JDK would also leave out a name without a dot.
        if (!NetUtil.isValidIpV4Address(host) && !NetUtil.isValidIpV6Address(host)) {
            parameters.setServerNames(List.of(serverName(host)));
        }
        if (offerHttp2) {
            parameters.setApplicationProtocols(new String[] {"h2", "http/1.1"});
        }
        engine.setSSLParameters(parameters);
        return engine;
    }

    private static SNIHostName serverName(String host) {
        try {
            return new SNIHostName(host);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "TLS does not allow the name " + host + ". Set tls-name to one of letters, digits, - and dots", e);
        }
    }
}
