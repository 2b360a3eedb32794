package io.wakeline.loadtest.simulation;

import static io.gatling.javaapi.core.CoreDsl.constantUsersPerSec;
import static io.gatling.javaapi.core.CoreDsl.rampUsersPerSec;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import io.gatling.javaapi.core.Simulation;

/** Arrivals rise, stay, fall and trickle on. */
public final class RampSimulation extends Simulation {
    public RampSimulation() {
        int peak = SimulationParameters.number("peak");
        int seconds = SimulationParameters.number("seconds");
        setUp(scenario("Ramp")
                        .exec(SimulationParameters.post())
                        .injectOpen(
                                rampUsersPerSec(1).to(peak).during(seconds),
                                constantUsersPerSec(peak).during(seconds),
                                rampUsersPerSec(peak).to(1).during(seconds),
                                constantUsersPerSec(1).during(seconds)))
                .protocols(SimulationParameters.protocol())
                .assertions(SimulationParameters.noneFailsOfAtLeast((long) peak * seconds));
    }
}
