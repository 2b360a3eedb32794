package io.wakeline.loadtest.simulation;

import static io.gatling.javaapi.core.CoreDsl.constantUsersPerSec;
import static io.gatling.javaapi.core.CoreDsl.responseTimeInMillis;
import static io.gatling.javaapi.core.CoreDsl.scenario;
import static io.gatling.javaapi.http.HttpDsl.header;
import static io.gatling.javaapi.http.HttpDsl.http;
import static io.gatling.javaapi.http.HttpDsl.status;

import io.gatling.javaapi.core.PopulationBuilder;
import io.gatling.javaapi.core.Simulation;
import java.util.ArrayList;
import java.util.List;

/** Requests that no app answers must each get Wakeline's 504 at their own revision's time, and not before. */
public final class TimeoutsSimulation extends Simulation {
    /** Gatling's clock counts whole milliseconds, and can start after the request has left. */
    private static final int EARLY_MILLIS = 50;

    public TimeoutsSimulation() {
        int rate = SimulationParameters.number("rate");
        int seconds = SimulationParameters.number("seconds");
        List<PopulationBuilder> apps = new ArrayList<>();
        for (String pair : SimulationParameters.text("timeouts").split(",", -1)) {
            String host = pair.substring(0, pair.indexOf('='));
            int millis = 1000 * Integer.parseInt(pair.substring(host.length() + 1));
            apps.add(scenario(host)
                    .exec(http(host)
                            .get(SimulationParameters.text("url"))
                            .header("Host", host)
                            .check(
                                    status().is(504),
                                    header("Wakeline-Outcome").in("timeout", "hold-timeout"),
                                    responseTimeInMillis().gte(millis - EARLY_MILLIS),
                                    responseTimeInMillis().lte(millis + SimulationParameters.number("late"))))
                    .injectOpen(constantUsersPerSec(rate).during(seconds)));
        }
        setUp(apps)
                .protocols(SimulationParameters.protocol())
                .assertions(SimulationParameters.noneFailsOfAtLeast((long) apps.size() * rate * seconds));
    }
}
