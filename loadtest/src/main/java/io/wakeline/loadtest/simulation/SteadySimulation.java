package io.wakeline.loadtest.simulation;

import static io.gatling.javaapi.core.CoreDsl.constantUsersPerSec;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import io.gatling.javaapi.core.Simulation;

/** Arrivals at a fixed rate, whatever happens to Wakeline or the app meanwhile. */
public final class SteadySimulation extends Simulation {
    public SteadySimulation() {
        int rate = SimulationParameters.number("rate");
        int seconds = SimulationParameters.number("seconds");
        setUp(scenario(SimulationParameters.text("title"))
                        .exec(SimulationParameters.post())
                        .injectOpen(constantUsersPerSec(rate).during(seconds)))
                .protocols(SimulationParameters.protocol())
                .assertions(SimulationParameters.noneFailsOfAtLeast((long) rate * seconds));
    }
}
