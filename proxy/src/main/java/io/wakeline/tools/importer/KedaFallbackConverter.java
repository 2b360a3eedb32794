package io.wakeline.tools.importer;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ErrorMessages;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Carries over the Service that gets the add-on's requests when a cold start takes too long. */
final class KedaFallbackConverter {
    private KedaFallbackConverter() {}

    /** {@code workloadOf} finds the workload that the Service of a name selects, if both were given. */
    static void carry(SourceField spec, Function<String, Optional<SourceField>> workloadOf, WorkloadAnnotations output)
            throws ConfigException {
        SourceField fallback = spec.at("coldStart", "fallback").or(spec.at("coldStartTimeoutFailoverRef"));
        // Either the Service's name, with its port beside it, or a mapping of both.
        SourceField service = fallback.at("service");
        boolean nested = service.at("name").present();
        SourceField name = nested ? service.at("name") : service;
        if (name.peek().isEmpty()) {
            return;
        }
        Optional<String> workload =
                workloadOf.apply(name.peek()).map(one -> one.manifest().name());
        String app = workload.orElse(name.peek());
        output.set(Keys.FALLBACK, app, name);
        name.note("the fallback is an app, so label the workload " + ErrorMessages.quote(app) + " for Wakeline too"
                + (workload.isPresent() ? "" : "; it is taken to have its Service's name"));
        for (String key : List.of("port", "portName")) {
            (nested ? service : fallback)
                    .at(key)
                    .noteIfPresent("not carried over: requests go to the fallback's main port");
        }
    }
}
