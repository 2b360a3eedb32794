package io.wakeline.platform.kubernetes.events;

import io.wakeline.app.AppId;
import io.wakeline.platform.kubernetes.catalog.WorkloadCatalog;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.view.PortView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is wrong with users' objects at one moment, as status lists it and as Events tell it. */
public final class ProblemReport {
    /** A review is made twice a second, on the thread that renews the Lease. */
    private static final int MOST_FOR_A_NAMESPACE = 2000;

    private static final int MOST_OF_ROUTES_AND_NEEDS = 20;

    public final Set<Problem> problems = new LinkedHashSet<>();
    public final Set<EventWriter.Warning> warnings = new LinkedHashSet<>();

    private final Map<String, List<Problem>> byApp;
    private final Map<String, List<Problem>> byService;
    private final Map<AppId, List<PortView>> ports = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    /** Status has both lists already. The first names apps, and the second Services. */
    public ProblemReport(List<Problem> routeProblems, List<Problem> serviceProblems) {
        byApp = routeProblems.stream().collect(Collectors.groupingBy(Problem::object));
        byService = serviceProblems.stream().collect(Collectors.groupingBy(Problem::object));
    }

    public void add(EventWriter.Warning warning) {
        warnings.add(warning);
        problems.add(new Problem(warning.about().toString(), warning.message()));
    }

    public void add(ScaleTarget target, String message) {
        add(new EventWriter.Warning(target.ref(), target.uid(), "Problem", message));
    }

    public void add(WorkloadCatalog.Entry entry) {
        ScaleTarget target = entry.target();
        AppId app = entry.enrolment().revision().id().app();
        ports.computeIfAbsent(app, first -> new ArrayList<>())
                .addAll(target.declared().ports());
        int before = warnings.size();
        if (counts.getOrDefault(app.namespace(), 0) < MOST_FOR_A_NAMESPACE) {
            addMistakes(target, entry.enrolment(), app);
            counts.merge(app.namespace(), warnings.size() - before, Integer::sum);
        }
        entry.obstacle().ifPresent(obstacle -> {
            warnings.add(new EventWriter.Warning(target.ref(), target.uid(), "CannotStart", obstacle.why()));
            if (!obstacle.fatal()) {
                problems.add(new Problem(target.ref().toString(), "it cannot start yet: " + obstacle.why()));
            }
        });
    }

    private void addMistakes(ScaleTarget target, EnrolledWorkload enrolment, AppId app) {
        enrolment.problems().forEach(message -> add(target, message));
        List<Problem> its = byApp.isEmpty() ? List.of() : byApp.getOrDefault(app.toString(), List.of());
        for (Problem problem : its.subList(0, Math.min(its.size(), MOST_OF_ROUTES_AND_NEEDS))) {
            String reason =
                    switch (problem.kind()) {
                        case ROUTE_CONFLICT, HOST_OVERLAP -> "RouteConflict";
                        case CYCLE, OTHER -> "Problem";
                    };
            warnings.add(new EventWriter.Warning(target.ref(), target.uid(), reason, problem.message()));
        }
    }

    /** After all entries. */
    public void add(ServiceView service) {
        Stream.of(
                        EnrolledWorkload.problemsOf(service, ports::containsKey).stream(),
                        Stream.ofNullable(ports.get(service.app())).flatMap(its -> missingTargets(service, its)),
                        byService.getOrDefault(service.ref().toString(), List.of()).stream()
                                .map(Problem::message))
                .flatMap(messages -> messages)
                .forEach(message -> add(new EventWriter.Warning(service.ref(), service.uid(), "Problem", message)));
    }

    private static Stream<String> missingTargets(ServiceView service, List<PortView> declared) {
        return service.missing(declared)
                .map(port -> "the Service's port " + port.number() + " targets '" + port.target()
                        + "', and no container of the app has a port of that name");
    }
}
