package io.wakeline.settings.value;

/** What a revision's instances speak. */
public enum Protocol {
    HTTP1,
    /** HTTP/2 without TLS, by prior knowledge. */
    H2C
}
