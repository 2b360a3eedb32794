package io.wakeline.tls;

import io.wakeline.file.FileContent;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;

/**
 * A certificate with its chain and its key.
 *
 * @param alias what the JDK asks for it by. Unique to this reading of the files
 * @param names its host names, in lower case
 */
record ServerCertificate(String alias, Path file, List<X509Certificate> chain, PrivateKey key, List<String> names) {
    private static final Integer DNS_NAME = 2;

    static ServerCertificate parse(CertificateFiles files, FileContent certificatePem, FileContent keyPem)
            throws InvalidPemException {
        PemFile file = PemFile.parse(files.certificate(), certificatePem);
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            List<X509Certificate> chain = new ArrayList<>();
            for (PemFile.Block block : file.endingIn("CERTIFICATE")) {
                chain.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(file.decode(block))));
            }
            PrivateKey key = PrivateKeyReader.read(
                    PemFile.parse(files.key(), keyPem), chain.get(0).getPublicKey());
            return new ServerCertificate(
                    UUID.randomUUID().toString(), files.certificate(), chain, key, names(chain.get(0)));
        } catch (CertificateException | InvalidNameException e) {
            throw new InvalidPemException(file.name() + " is damaged: a certificate in it is not X.509");
        }
    }

    /** The common name counts only where there is no DNS name (RFC 6125, 6.4.4). */
    static List<String> names(X509Certificate leaf) throws CertificateException, InvalidNameException {
        List<Object> names = new ArrayList<>();
        for (List<?> name : Objects.requireNonNullElse(leaf.getSubjectAlternativeNames(), List.<List<?>>of())) {
            if (DNS_NAME.equals(name.get(0))) {
                names.add(name.get(1));
            }
        }
        if (names.isEmpty()) {
            new LdapName(leaf.getSubjectX500Principal().getName())
                    .getRdns().stream()
                            .filter(part -> part.getType().equals("CN"))
                            .forEach(part -> names.add(part.getValue()));
        }
        return names.stream()
                .map(name -> name.toString().toLowerCase(Locale.ROOT))
                .toList();
    }

    Instant start() {
        return chain.get(0).getNotBefore().toInstant();
    }

    Instant end() {
        return chain.get(0).getNotAfter().toInstant();
    }

    boolean validAt(Instant now) {
        return !now.isBefore(start()) && !now.isAfter(end());
    }

    /** A record's own would print the key. */
    @Override
    public String toString() {
        return file.toString();
    }
}
