package io.wakeline.tls;

import java.security.cert.CertificateException;

/** Why an instance's certificate is not accepted, in words for the app's owner. */
public final class RejectedCertificateException extends CertificateException {
    private static final long serialVersionUID = 1;

    RejectedCertificateException(String message) {
        super(message);
    }
}
