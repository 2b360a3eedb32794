package io.wakeline.loadtest.simulation;

import static io.gatling.javaapi.core.CoreDsl.atOnceUsers;
import static io.gatling.javaapi.core.CoreDsl.scenario;
import static io.gatling.javaapi.http.HttpDsl.http;
import static io.gatling.javaapi.http.HttpDsl.status;

import io.gatling.javaapi.core.Simulation;

/** Many clients arrive at once, each on a connection of its own, and every one must get a 200. */
public final class ColdBurstSimulation extends Simulation {
    public ColdBurstSimulation() {
        int requests = SimulationParameters.number("requests");
        setUp(scenario("Cold burst")
                        .exec(http("GET").get(SimulationParameters.text("url")).check(status().is(200)))
                        .injectOpen(atOnceUsers(requests)))
                .protocols(SimulationParameters.protocol())
                .assertions(SimulationParameters.noneFailsOfAtLeast(requests));
    }
}
