package io.wakeline.loadtest.cpu;

/** What a proxy is configured to speak. Each setup gets processes of its own. */
enum Setup {
    /** HTTP/1.1 and HTTP/2 in, HTTP/1.1 out. */
    PLAIN,
    /** TLS in, HTTP/1.1 out. */
    TLS,
    /** HTTP/2 on both sides. */
    GRPC
}
