package io.wakeline.tls;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where a certificate and its key are expected. One of the files may be missing. */
record CertificateFiles(Path certificate, Path key) {
    /** The pair that a file is half of, going by its name. */
    static Optional<CertificateFiles> of(Path file) {
        String name = file.getFileName().toString();
        if (name.equals("fullchain.pem") || name.equals("privkey.pem")) {
            return named(file, "fullchain.pem", "privkey.pem");
        }
        if (name.equals("key.pem")) {
            return named(file, "cert.pem", name);
        }
        if (name.endsWith("-key.pem")) {
            return named(file, name.replaceFirst("-key\\.pem$", ".pem"), name);
        }
        // cert-manager adds the issuer's certificate to a Secret as ca.crt.
        if (!(name.endsWith(".crt") || name.endsWith(".key")) || name.equals("ca.crt") || name.equals("ca.key")) {
            return Optional.empty();
        }
        String stem = name.substring(0, name.lastIndexOf('.'));
        boolean pem =
                !Files.exists(file.resolveSibling(stem + ".crt")) && Files.exists(file.resolveSibling(stem + ".pem"));
        return named(file, stem + (pem ? ".pem" : ".crt"), stem + ".key");
    }

    private static Optional<CertificateFiles> named(Path sibling, String certificate, String key) {
        return Optional.of(new CertificateFiles(sibling.resolveSibling(certificate), sibling.resolveSibling(key)));
    }
}
