package io.wakeline.loadtest.cpu;

/** A load that every proxy gets, and the least that Wakeline must reach as a share of nginx's or HAProxy's best. */
enum Scenario {
    SMALL("HTTP/1.1, 12-byte answers, 64 connections", new Wrk(64, "/", true), 0.9),
    HTTP2("HTTP/2 in, 12-byte answers, 8 connections of 8 streams", new H2load(8, 8), 0.8),
    LARGE("HTTP/1.1, 1 MiB answers, 8 connections", new Wrk(8, "/large", true), 0.8),
    CONNECT("HTTP/1.1, 12-byte answers, a new connection for each, 64 at once", new Wrk(64, "/", false), 0);

    final String description;

    @SuppressWarnings("ImmutableEnumChecker") // Every client is a record.
    final LoadGenerator client;

    final double goal;

    Scenario(String description, LoadGenerator client, double goal) {
        this.description = description;
        this.client = client;
        this.goal = goal;
    }
}
