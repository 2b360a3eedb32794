package io.wakeline.tls;

/** Why a certificate, a key or a CA bundle cannot be used, in words for their owner. It never quotes a key. */
final class InvalidPemException extends Exception {
    private static final long serialVersionUID = 1;

    InvalidPemException(String message) {
        super(message);
    }
}
