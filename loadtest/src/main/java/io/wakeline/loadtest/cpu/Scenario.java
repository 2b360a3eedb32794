package io.wakeline.loadtest.cpu;

/** A load that every proxy gets, and the least that Wakeline must reach as a share of nginx's or HAProxy's best. */
enum Scenario {
    SMALL("HTTP/1.1, 12-byte answers, 64 connections", Setup.PLAIN, new Wrk(64, "/"), 1.1),
    BROWSER(
            "HTTP/1.1, a dozen request fields, chunked answers of 1 KB, 64 connections",
            Setup.PLAIN,
            new Wrk(64, "/page", Wrk.BROWSER),
            1.0),
    HTTP2("HTTP/2 in, 12-byte answers, 8 connections of 8 streams", Setup.PLAIN, new H2load(8, 8, false), 1.0),
    LARGE("HTTP/1.1, 1 MiB answers, 8 connections", Setup.PLAIN, new Wrk(8, "/large"), 0.95),
    CONNECT(
            "HTTP/1.1, 12-byte answers, a new connection for each, 64 at once",
            Setup.PLAIN,
            new Wrk(64, "/", "Connection: close"),
            0.95),
    GRPC("gRPC on both sides, unary calls, 8 connections of 8 streams", Setup.GRPC, new H2load(8, 8, true), 0.9),
    TLS("HTTP/1.1 over TLS, 12-byte answers, 64 connections", Setup.TLS, new Wrk(64, "/"), 0.9);

    final String description;
    final Setup setup;

    @SuppressWarnings("ImmutableEnumChecker") // Every client is a record.
    final LoadGenerator client;

    final double goal;

    Scenario(String description, Setup setup, LoadGenerator client, double goal) {
        this.description = description;
        this.setup = setup;
        this.client = client;
        this.goal = goal;
    }
}
