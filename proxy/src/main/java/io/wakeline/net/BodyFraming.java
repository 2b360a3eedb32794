package io.wakeline.net;

/** What an HTTP/1 head says about where its body ends. */
public enum BodyFraming {
    /** Nothing: a request then has no body, and a response ends with its connection. */
    NONE,
    LENGTH,
    CHUNKED,
    /** Two parsers could disagree. */
    AMBIGUOUS,
    UNKNOWN_CODING
}
