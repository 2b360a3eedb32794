package io.wakeline.tls;

import io.wakeline.file.FileContent;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;

/** Reads a PEM file of trusted certificates. One that is damaged spoils the file, so that none is left out unnoticed. */
final class CaBundle {
    private CaBundle() {}

    static List<Certificate> parse(Path path, FileContent content) throws InvalidPemException {
        PemFile file = PemFile.parse(path, content);
        if (content.bytes().isBlank()) {
            throw new InvalidPemException(file.name() + " is empty");
        }
        List<Certificate> certificates = new ArrayList<>();
        for (PemFile.Block block : file.endingIn("CERTIFICATE")) {
            // OpenSSL's own form can also say that a certificate must not be trusted, which the JDK would not see.
            if (block.label().startsWith("TRUSTED")) {
                throw new InvalidPemException(
                        file.name() + " holds a TRUSTED CERTIFICATE. Convert it with 'openssl x509'");
            }
            try {
                certificates.add(CertificateFactory.getInstance("X.509")
                        .generateCertificate(new ByteArrayInputStream(file.decode(block))));
            } catch (CertificateException e) {
                throw new InvalidPemException(
                        file.name() + " is damaged: its certificate " + (certificates.size() + 1) + " is not X.509");
            }
        }
        return certificates;
    }
}
