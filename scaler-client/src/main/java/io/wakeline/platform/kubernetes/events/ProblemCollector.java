package io.wakeline.platform.kubernetes.events;

import io.wakeline.app.AppId;
import io.wakeline.platform.kubernetes.catalog.NamespacePlans;
import io.wakeline.platform.kubernetes.catalog.WorkloadCatalog;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.enrol.NamespacePlan;
import io.wakeline.platform.kubernetes.events.EventWriter.ProblemEvent;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.problem.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What is wrong with users' objects at one moment, as status lists it and as Events tell it. */
public final class ProblemCollector {
    /** A report is made twice a second, on the thread that renews the Lease. */
    private static final int MOST_FOR_A_NAMESPACE = 2000;

    private static final int MOST_OF_ROUTES_AND_NEEDS = 20;

    private final Set<Problem> problems = new LinkedHashSet<>();
    private final Set<ProblemEvent> warnings = new LinkedHashSet<>();

    private final Map<String, List<Problem>> byApp;
    private final Map<String, List<Problem>> byService;
    private final Map<AppId, List<ContainerPortView>> ports = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    /** Status has both lists already. The first names apps, and the second Services. */
    public ProblemCollector(List<Problem> routeProblems, List<Problem> serviceProblems) {
        byApp = routeProblems.stream().collect(Collectors.groupingBy(Problem::object));
        byService = serviceProblems.stream().collect(Collectors.groupingBy(Problem::object));
    }

    public Set<Problem> problems() {
        return Collections.unmodifiableSet(problems);
    }

    public Set<ProblemEvent> warnings() {
        return Collections.unmodifiableSet(warnings);
    }

    /** For status only: it gets no Event from this report. */
    public void add(Problem problem) {
        problems.add(problem);
    }

    public void add(ProblemEvent warning) {
        warnings.add(warning);
        problems.add(warning.problem());
    }

    public void add(ScaleTarget target, String message) {
        add(event(target, message, Problem.Kind.WARNING));
    }

    public void add(WorkloadCatalog.Entry entry) {
        ScaleTarget target = entry.target();
        AppId app = entry.enrolment().revision().id().app();
        ports.computeIfAbsent(app, first -> new ArrayList<>())
                .addAll(target.declared().ports());
        int before = warnings.size();
        if (counts.getOrDefault(app.namespace(), 0) < MOST_FOR_A_NAMESPACE) {
            addProblems(target, entry.enrolment(), app);
            counts.merge(app.namespace(), warnings.size() - before, Integer::sum);
        }
        entry.obstacle().ifPresent(obstacle -> {
            // The Event stays the same one when a delay turns into a failure.
            warnings.add(event(target, obstacle.message(), Problem.Kind.CANNOT_START));
            if (!obstacle.isError()) {
                problems.add(new Problem(target.ref().toString(), "it cannot start yet: " + obstacle.message()));
            }
        });
    }

    private void addProblems(ScaleTarget target, EnrolledWorkload enrolment, AppId app) {
        enrolment.problems().forEach(problem -> add(new ProblemEvent(target.ref(), target.uid(), problem)));
        List<Problem> its = byApp.isEmpty() ? List.of() : byApp.getOrDefault(app.toString(), List.of());
        its.stream()
                .limit(MOST_OF_ROUTES_AND_NEEDS)
                .forEach(problem -> warnings.add(event(target, problem.message(), problem.kind())));
    }

    private static ProblemEvent event(ScaleTarget target, String message, Problem.Kind kind) {
        return new ProblemEvent(
                target.ref(), target.uid(), new Problem(target.ref().toString(), message, kind));
    }

    public void add(NamespacePlan plan) {
        plan.environment()
                .ifPresent(view ->
                        plan.problems().forEach(problem -> add(new ProblemEvent(view.ref(), view.uid(), problem))));
    }

    /** After all entries. */
    public void add(ServiceView service, NamespacePlans plans) {
        List<Problem> found = plans.problemsOf(service, ports::containsKey);
        if (found.isEmpty() && !service.enrolled() && byService.isEmpty()) {
            return;
        }
        String object = service.ref().toString();
        List<Problem> its = new ArrayList<>(found);
        Stream.ofNullable(service.enrolled() && service.selector().isEmpty() ? ports.get(service.app()) : null)
                .flatMap(service::missing)
                .map(port -> "the Service's port " + port.number() + " targets '" + port.target()
                        + "', and no container of the app has a port of that name")
                .forEach(message -> its.add(new Problem(object, message)));
        its.addAll(byService.getOrDefault(object, List.of()));
        its.forEach(problem -> add(new ProblemEvent(service.ref(), service.uid(), problem)));
    }
}
