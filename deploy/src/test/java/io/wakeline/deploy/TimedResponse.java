package io.wakeline.deploy;

import io.vertx.core.json.JsonObject;
import java.net.http.HttpHeaders;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A response, with the times at which its request left and its head arrived. */
record TimedResponse(int status, HttpHeaders headers, String body, Instant sent, Instant answered) {
    /** The outcome that Wakeline names on answers of its own, or {@code served}. */
    String outcome() {
        return headers.firstValue("Wakeline-Outcome").orElse("served");
    }

    /** One of the lines that the test app writes, such as {@code pod} or {@code port}. */
    String field(String name) {
        return body.lines()
                .filter(line -> line.startsWith(name + "="))
                .map(line -> line.substring(name.length() + 1))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + name + " in " + this));
    }

    /** When the answering pod opened its port, by its node's clock. */
    Instant portOpened() {
        return Instant.EPOCH.plus(Long.parseLong(field("opened")), ChronoUnit.MICROS);
    }

    JsonObject json() {
        return new JsonObject(body);
    }
}
