package io.wakeline.platform.docker;

import io.vertx.core.json.JsonObject;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.platform.Platform;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Settings;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sorts the engine's containers into revisions, and keeps their settings. Belongs to the platform's thread. */
final class ContainerCatalog implements EngineWatcher.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerCatalog.class);

    /** A revision outlives its last container by this, so that requests wait through {@code docker rm} and {@code run}. */
    private static final long LINGER_MILLIS = 5000;

    private static final long LOG_DELAY_MILLIS = 2000;

    private final Supplier<DockerContext> context;
    private final Settings defaults;
    private final Platform.Watcher watcher;
    private final Map<String, ProjectPlan.Labelled> containers = new HashMap<>();
    private final Map<RevisionId, ContainerGroup> groups = new LinkedHashMap<>();
    private final Map<RevisionId, Long> lingering = new HashMap<>();
    private final Set<String> changedProjects = new LinkedHashSet<>();
    private Consumer<List<Revision>> onDeclared = revisions -> {};
    private volatile List<Problem> problems = List.of();
    private List<Problem> logged = List.of();
    private long logTimer = -1;
    private boolean listedBefore;

    ContainerCatalog(Supplier<DockerContext> context, Settings defaults, Platform.Watcher watcher) {
        this.context = context;
        this.defaults = defaults;
        this.watcher = watcher;
    }

    /** Hears of all revisions, oldest first, after the watcher has heard of each change to their settings. */
    void onDeclared(Consumer<List<Revision>> listener) {
        onDeclared = listener;
    }

    /** Any thread may ask. */
    List<Problem> problems() {
        return problems;
    }

    Optional<ContainerGroup> group(RevisionId id) {
        return Optional.ofNullable(groups.get(id));
    }

    Collection<ContainerGroup> groups() {
        return groups.values();
    }

    @Override
    public void listed(Set<String> ids, List<EngineWatcher.Reading> all) {
        Set<String> gone = new HashSet<>(containers.keySet());
        gone.removeAll(ids);
        gone.forEach(this::forget);
        update(all, !listedBefore);
        listedBefore = true;
        groups.values().forEach(ContainerGroup::changed);
    }

    @Override
    public void changed(EngineWatcher.Reading one) {
        update(List.of(one), false);
    }

    @Override
    public void removed(String id) {
        forget(id);
        update(List.of(), false);
    }

    @Override
    public void event(String id, String action, JsonObject attributes, Instant at) {
        groupOf(id).ifPresent(group -> {
            group.runnerOf(Objects.requireNonNull(containers.get(id)).container())
                    .onEvent(action, attributes, at);
            group.changed();
        });
    }

    @Override
    public void lost() {
        groups.values().stream().flatMap(ContainerGroup::runners).forEach(ContainerRunner::eventsLost);
        groups.values().forEach(ContainerGroup::changed);
    }

    @Override
    public boolean knows(String id) {
        return containers.containsKey(id);
    }

    private Optional<ContainerGroup> groupOf(String container) {
        return Optional.ofNullable(containers.get(container))
                .flatMap(one -> one.labels().id())
                .flatMap(this::group);
    }

    private void update(List<EngineWatcher.Reading> readings, boolean atStartUp) {
        Set<String> renamed = new HashSet<>();
        for (EngineWatcher.Reading reading : readings) {
            if (learn(reading.container())) {
                renamed.add(reading.container().id());
            }
        }
        boolean redeclared = atStartUp || !changedProjects.isEmpty();
        Set<ContainerGroup> touched = redeclare();
        for (EngineWatcher.Reading reading : readings) {
            groupOf(reading.container().id()).ifPresent(group -> {
                group.runnerOf(reading.container())
                        .observe(
                                reading,
                                atStartUp
                                        || renamed.contains(reading.container().id()));
                touched.add(group);
            });
        }
        touched.forEach(ContainerGroup::changed);
        if (redeclared) {
            touched.stream().filter(ContainerGroup::isEmpty).forEach(this::removeLater);
            announce();
        }
    }

    /** Labels never change, but outside Compose the name is the app's. Returns whether it has become another app. */
    private boolean learn(Container container) {
        ProjectPlan.Labelled known = containers.get(container.id());
        if (known != null && known.container().name().equals(container.name())) {
            return false;
        }
        ContainerLabels labels = ContainerLabels.of(container);
        boolean renamed = known != null && !known.labels().id().equals(labels.id());
        if (renamed) {
            Optional<ContainerGroup> old = groupOf(container.id());
            forget(container.id());
            old.filter(ContainerGroup::isEmpty).ifPresent(this::remove);
        }
        ProjectPlan.Labelled labelled = new ProjectPlan.Labelled(container, labels);
        containers.put(
                container.id(),
                labels.id()
                        .flatMap(this::group)
                        .map(group -> containers.get(group.declaration().template()))
                        .map(labelled::replacing)
                        .orElse(labelled));
        changedProjects.add(projectOf(labels));
        return renamed;
    }

    private void forget(String id) {
        groupOf(id).ifPresent(group -> group.remove(id));
        Optional.ofNullable(containers.remove(id)).ifPresent(known -> changedProjects.add(projectOf(known.labels())));
    }

    private static String projectOf(ContainerLabels labels) {
        return labels.id().map(id -> id.app().namespace()).orElse("");
    }

    /** Returns the groups of the projects that have changed. */
    private Set<ContainerGroup> redeclare() {
        Set<ContainerGroup> touched = new LinkedHashSet<>();
        if (changedProjects.isEmpty()) {
            return touched;
        }
        containers.values().stream()
                .filter(one -> one.labels().id().isPresent() && changedProjects.contains(projectOf(one.labels())))
                .collect(Collectors.groupingBy(one -> projectOf(one.labels())))
                .values()
                .stream()
                .flatMap(project -> ProjectPlan.of(project, defaults).stream())
                .sorted(Comparator.comparing(ServiceDeclaration::created))
                .forEach(declaration -> {
                    RevisionId id = declaration.revision().id();
                    groups.computeIfAbsent(id, first -> new ContainerGroup(context.get(), watcher, declaration))
                            .declare(declaration);
                    Optional.ofNullable(lingering.remove(id))
                            .ifPresent(context.get().vertx()::cancelTimer);
                });
        groups.forEach((id, group) -> {
            if (changedProjects.contains(id.app().namespace())) {
                touched.add(group);
            }
        });
        changedProjects.clear();
        return touched;
    }

    private void removeLater(ContainerGroup group) {
        lingering.computeIfAbsent(
                group.revision().id(),
                id -> context.get().vertx().setTimer(LINGER_MILLIS, timer -> {
                    lingering.remove(id);
                    remove(group);
                    announce();
                }));
    }

    private void remove(ContainerGroup group) {
        groups.remove(group.revision().id());
        group.close();
    }

    private void announce() {
        List<Problem> now = containers.isEmpty()
                ? List.of(new Problem("docker", "no container has the label " + ContainerLabels.ENABLED + "=true"))
                : Stream.concat(
                                containers.values().stream()
                                        .filter(one -> one.labels().id().isEmpty())
                                        .flatMap(one -> one.labels().problems().stream()),
                                groups.values().stream().flatMap(group -> group.declaration().problems().stream()))
                        .toList();
        problems = now;
        // Compose makes a project's containers one by one, and what is wrong with half of a project soon passes.
        context.get().vertx().cancelTimer(logTimer);
        logTimer = context.get().vertx().setTimer(LOG_DELAY_MILLIS, timer -> {
            Problem.added(logged, now).forEach(problem -> LOG.warn("{}", problem));
            logged = now;
        });
        onDeclared.accept(groups.values().stream().map(ContainerGroup::revision).toList());
    }
}
