package io.wakeline.loadtest.simulation;

import static io.gatling.javaapi.core.CoreDsl.atOnceUsers;
import static io.gatling.javaapi.core.CoreDsl.scenario;

import io.gatling.javaapi.core.Simulation;

/** Clients of many sleeping apps arrive at once. */
public final class ManyAppsSimulation extends Simulation {
    public ManyAppsSimulation() {
        int apps = SimulationParameters.number("apps");
        int requests = apps * SimulationParameters.number("requests");
        String hosts = SimulationParameters.text("hosts");
        setUp(scenario("Many apps")
                        .exec(SimulationParameters.post()
                                .header("Host", session -> ManyAppsCommand.host(hosts, session.userId() % apps)))
                        .injectOpen(atOnceUsers(requests)))
                .protocols(SimulationParameters.protocol())
                .assertions(SimulationParameters.noneFailsOfAtLeast(requests));
    }
}
