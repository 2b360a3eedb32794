package io.wakeline.e2e;

/** One end of one exchange, on either protocol, played step by step by a test. A broken exchange throws. */
interface RawExchange extends AutoCloseable {
    /** Sends a head that a body follows. {@code first} is {@code "POST /a"} or {@code "200"}. */
    RawExchange begin(String first, String... fields);

    /** Sends a head that is the whole message. */
    RawExchange sendHeadOnly(String first, String... fields);

    RawExchange send(String data);

    RawExchange end(String... trailers);

    Message head();

    /** Reads to the end of the message. The fields of the result are the trailers. */
    Message rest();

    /** Breaks off, unless the exchange is complete. */
    @Override
    void close();
}
