package io.wakeline.settings.value;

/** What a revision's instances speak. */
public enum Protocol {
    HTTP1,
    /** HTTP/2 without TLS, by prior knowledge. */
    H2C,
    /** HTTP over TLS, with a certificate that is verified. */
    HTTPS,
    /** Anything. The bytes are passed on unread. */
    TCP
}
