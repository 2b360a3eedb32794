package io.wakeline.tls;

import java.net.Socket;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.security.cert.PKIXReason;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** The JDK's verification of a server, with each refusal put into words that name the fix. Thread-safe. */
final class InstanceVerifier extends X509ExtendedTrustManager {
    private static final int QUOTE_CHARS = 80;

    private final X509ExtendedTrustManager jdk;
    private final boolean fromFile;

    InstanceVerifier(X509ExtendedTrustManager jdk, boolean fromFile) {
        this.jdk = jdk;
        this.fromFile = fromFile;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        // The JDK does not look at the dates of a certificate that is itself in the bundle, as a self-signed one is.
        checkDates(chain[0], "the app's certificate");
        try {
            jdk.checkServerTrusted(chain, authType, engine);
        } catch (CertificateException refusal) {
            for (int i = 1; i < chain.length; i++) {
                checkDates(chain[i], "a CA certificate that the app sends");
            }
            throw new RejectedCertificateException(explain(refusal, chain, engine.getPeerHost()));
        }
    }

    private static void checkDates(X509Certificate certificate, String which) throws RejectedCertificateException {
        Instant now = Instant.now();
        Instant start = certificate.getNotBefore().toInstant();
        Instant end = certificate.getNotAfter().toInstant();
        if (now.isAfter(end)) {
            throw new RejectedCertificateException(which + " expired at " + end + ". Renew it");
        }
        if (now.isBefore(start)) {
            throw new RejectedCertificateException(which + " is not valid before " + start + ". Check the clocks");
        }
    }

    private String explain(CertificateException refusal, X509Certificate[] chain, String name) {
        if (hasUnknownCa(refusal)) {
            String issuer = chain[chain.length - 1].getIssuerX500Principal().getName();
            return "the app's certificate is from an unknown CA, " + quote(issuer)
                    + (fromFile ? ". Add that CA to the file of --upstream-ca" : ". Give that CA with --upstream-ca");
        }
        String message = String.valueOf(refusal.getMessage());
        // Only its text tells a wrong name from the other refusals.
        if (message.startsWith("No name matching") || message.startsWith("No subject alternative")) {
            return "the app's certificate is not for " + name + names(chain[0])
                    + ". Set tls-name to a name that it has";
        }
        return "the app's certificate is not accepted: " + quote(message);
    }

    /** A CA that was made again has the old one's name, so it shows as a wrong signature. */
    private static boolean hasUnknownCa(CertificateException refusal) {
        return refusal.getCause() instanceof CertPathBuilderException
                || (refusal.getCause() instanceof CertPathValidatorException invalid
                        && (invalid.getReason() == PKIXReason.NO_TRUST_ANCHOR
                                || invalid.getReason() == CertPathValidatorException.BasicReason.INVALID_SIGNATURE));
    }

    private static String names(X509Certificate leaf) {
        try {
            List<String> names = ServerCertificate.names(leaf);
            return names.isEmpty() ? "" : ", but for " + quote(String.join(", ", names));
        } catch (CertificateException | InvalidNameException unreadable) {
            return "";
        }
    }

    /** A certificate's texts are the app's. */
    private static String quote(String text) {
        String shown = text.length() <= QUOTE_CHARS ? text : text.substring(0, QUOTE_CHARS) + "...";
        return "'" + shown.replaceAll("[^ -~]", "?") + "'";
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return jdk.getAcceptedIssuers();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw onlyEngines();
    }

    private static CertificateException onlyEngines() {
        return new CertificateException("Only servers are verified, and only for an engine that has their name");
    }
}
