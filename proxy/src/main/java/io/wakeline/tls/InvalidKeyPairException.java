package io.wakeline.tls;

/** Why a certificate and its key cannot be used, in words for their owner. It never quotes a key. */
final class InvalidKeyPairException extends Exception {
    private static final long serialVersionUID = 1;

    InvalidKeyPairException(String message) {
        super(message);
    }
}
