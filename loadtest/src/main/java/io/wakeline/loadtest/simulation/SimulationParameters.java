package io.wakeline.loadtest.simulation;

import static io.gatling.javaapi.core.CoreDsl.StringBody;
import static io.gatling.javaapi.core.CoreDsl.global;
import static io.gatling.javaapi.http.HttpDsl.http;
import static io.gatling.javaapi.http.HttpDsl.status;

import io.gatling.javaapi.core.Assertion;
import io.gatling.javaapi.http.HttpProtocolBuilder;
import io.gatling.javaapi.http.HttpRequestActionBuilder;
import java.util.List;
import java.util.Objects;

/** What every simulation shares: its parameters, which {@link TargetOptions} passes as properties, and its checks. */
final class SimulationParameters {
    static final String PREFIX = "loadtest.";

    private SimulationParameters() {}

    static String text(String name) {
        return Objects.requireNonNull(System.getProperty(PREFIX + name), name);
    }

    static int number(String name) {
        return Integer.parseInt(text(name));
    }

    static HttpProtocolBuilder protocol() {
        HttpProtocolBuilder protocol =
                http.disableWarmUp().disableFollowRedirect().disableCaching();
        return text("host").isEmpty() ? protocol : protocol.header("Host", text("host"));
    }

    /** No proxy may retry a POST, so a dropped one shows. */
    static HttpRequestActionBuilder post() {
        return http("POST").post(text("url")).body(StringBody("work")).check(status().is(200));
    }

    static List<Assertion> noneFailsOfAtLeast(long requests) {
        return List.of(
                global().successfulRequests().count().gte(requests),
                global().failedRequests().count().is(0L));
    }
}
