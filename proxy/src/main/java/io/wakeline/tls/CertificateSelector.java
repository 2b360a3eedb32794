package io.wakeline.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the certificate for each handshake. One thread replaces the certificates, and any may read.
 *
 * <p>The JDK asks once for each kind of key that the client accepts, so one name can have an RSA and an EC certificate.
 */
final class CertificateSelector extends X509ExtendedKeyManager {
    private record Index(
            List<ServerCertificate> all,
            Map<String, List<ServerCertificate>> byName,
            Map<String, ServerCertificate> byAlias) {}

    private final InstantSource time;
    private volatile Index index = new Index(List.of(), Map.of(), Map.of());

    CertificateSelector(InstantSource time) {
        this.time = time;
    }

    /** The first is the default. */
    void replaceAll(List<ServerCertificate> certificates) {
        List<ServerCertificate> before = index.all();
        if (certificates.equals(before)) {
            return;
        }
        Map<String, List<ServerCertificate>> byName = new HashMap<>();
        for (ServerCertificate certificate : certificates) {
            for (String name : certificate.names()) {
                byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(certificate);
            }
        }
        // A handshake may have chosen one of the outgoing, and not yet have fetched its key.
        Map<String, ServerCertificate> byAlias = new HashMap<>();
        Stream.concat(before.stream(), certificates.stream())
                .forEach(certificate -> byAlias.put(certificate.alias(), certificate));
        index = new Index(certificates, byName, byAlias);
    }

    Optional<ServerCertificate> choose(String host, String keyType) {
        return candidates(host.toLowerCase(Locale.ROOT)).stream()
                .filter(certificate -> certificate.key().getAlgorithm().equals(keyType))
                .max(Comparator.comparing(ServerCertificate::end));
    }

    private List<ServerCertificate> candidates(String host) {
        Index known = index;
        Instant now = time.instant();
        List<ServerCertificate> exact = known.byName().getOrDefault(host, List.of());
        // A wildcard stands for exactly one label (RFC 9525, 6.3).
        List<ServerCertificate> wild =
                known.byName().getOrDefault("*" + host.substring(Math.max(0, host.indexOf('.'))), List.of());
        return Stream.of(valid(exact, now), valid(wild, now), exact, wild)
                .filter(certificates -> !certificates.isEmpty())
                .findFirst()
                .orElseGet(() -> known.all().stream().limit(1).toList());
    }

    private static List<ServerCertificate> valid(List<ServerCertificate> certificates, Instant now) {
        return certificates.stream()
                .filter(certificate -> certificate.validAt(now))
                .toList();
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        String host = "";
        if (engine.getHandshakeSession() instanceof ExtendedSSLSession session) {
            for (SNIServerName requested : session.getRequestedServerNames()) {
                if (requested instanceof SNIHostName name) {
                    host = name.getAsciiName();
                }
            }
        }
        return choose(host, keyType).map(ServerCertificate::alias).orElse(null);
    }

    @Override
    public X509Certificate @Nullable [] getCertificateChain(String alias) {
        ServerCertificate certificate = index.byAlias().get(alias);
        return certificate == null ? null : certificate.chain().toArray(X509Certificate[]::new);
    }

    @Override
    public @Nullable PrivateKey getPrivateKey(String alias) {
        ServerCertificate certificate = index.byAlias().get(alias);
        return certificate == null ? null : certificate.key();
    }

    // The rest serves clients and blocking sockets, and null is its word for "none".

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return null;
    }
}
