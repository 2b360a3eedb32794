package io.wakeline.platform.docker;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.settings.value.HttpValues;
import io.wakeline.settings.value.Protocol;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out the settings of one project's revisions from its containers. Pure. */
final class ProjectPlan {
    /**
     * A container that Wakeline serves.
     *
     * @param dependencies its own {@code depends_on}, or that of the container which it replaces
     */
    record Labelled(Container container, ContainerLabels labels, List<ComposeLabels.Dependency> dependencies) {
        Labelled(Container container, ContainerLabels labels) {
            this(container, labels, new ComposeLabels(container).dependencies());
        }

        /** {@code docker compose up --no-deps} leaves the label empty, although the service needs what it did. */
        Labelled replacing(Labelled old) {
            return dependencies.isEmpty() && !labels.settings().has(Keys.NEEDS)
                    ? new Labelled(container, labels, old.dependencies)
                    : this;
        }

        RevisionId id() {
            return labels.id().orElseThrow();
        }
    }

    /** A guess at one of these could send traffic where its owner did not mean it to go. */
    private static final Set<Setting<?>> ROUTING =
            Set.of(Keys.APP, Keys.HOSTS, Keys.PATHS, Keys.HEADERS, Keys.STRIP_PREFIX);

    private final Settings defaults;
    private final Map<RevisionId, Labelled> newest = new LinkedHashMap<>();
    private final Map<RevisionId, Set<String>> replicas = new HashMap<>();
    private final Map<String, String> appOfService = new HashMap<>();
    private final Set<String> runToTheirEnd = new HashSet<>();
    private final Set<String> needed = new HashSet<>();
    private final Set<String> fallbacks = new HashSet<>();
    private final Set<RevisionId> removedWhenStopped = new HashSet<>();

    private ProjectPlan(Collection<Labelled> containers, Settings defaults) {
        this.defaults = defaults;
        containers.stream()
                .sorted(Comparator.comparing(one -> one.container().created()))
                .forEach(one -> {
                    newest.put(one.id(), one);
                    if (one.container().removedWhenStopped()) {
                        removedWhenStopped.add(one.id());
                    }
                    replicas.computeIfAbsent(one.id(), id -> new HashSet<>())
                            .add(new ComposeLabels(one.container()).replica());
                    appOfService.put(one.id().name(), one.id().app().name());
                });
        for (Labelled one : newest.values()) {
            needed.addAll(needsOf(one));
            written(one).get(Keys.FALLBACK).ifPresent(fallbacks::add);
            one.dependencies().stream()
                    .filter(ComposeLabels.Dependency::runsToItsEnd)
                    .forEach(need -> runToTheirEnd.add(need.service()));
        }
    }

    /** Oldest first. */
    static List<ServiceDeclaration> of(Collection<Labelled> containers, Settings defaults) {
        ProjectPlan plan = new ProjectPlan(containers, defaults);
        return plan.newest.values().stream().map(plan::declare).toList();
    }

    private Settings written(Labelled one) {
        return one.labels().settings().over(defaults);
    }

    /** A dependency without the label is left to run all the time. */
    private List<String> needsOf(Labelled one) {
        Stream<String> byCompose =
                one.dependencies().stream().flatMap(need -> Stream.ofNullable(appOfService.get(need.service())));
        return Stream.concat(written(one).get(Keys.NEEDS).stream(), byCompose)
                .distinct()
                .toList();
    }

    private ServiceDeclaration declare(Labelled one) {
        RevisionId id = one.id();
        int count = Objects.requireNonNull(replicas.get(id)).size();
        Settings asked = written(one).with(Keys.NEEDS, needsOf(one));
        if (runToTheirEnd.contains(id.name()) && !one.labels().settings().has(Keys.ONCE)) {
            asked = asked.with(Keys.ONCE, true);
        }
        boolean getsTraffic =
                fallbacks.contains(id.app().name()) || anyIsSet(asked, Keys.HOSTS, Keys.PREVIEW_HOSTS, Keys.LISTEN);
        boolean needsPort = !asked.get(Keys.ONCE) && (getsTraffic || anyIsSet(asked, Keys.READY_PATH, Keys.BUSY_PATH));
        Settings settings = inForce(asked, one, count, needsPort);
        List<Integer> exposed = one.container().exposed();
        Optional<String> obstacle = SettingConflicts.machineError(asked)
                .map(Problem::toString)
                .or(() -> Optional.of("the label wakeline.exclusive cannot be read")
                        .filter(why -> one.labels().unreadable().contains(Keys.EXCLUSIVE)))
                .or(() -> needsPort && settings.get(Keys.CONTAINER_PORT).isEmpty()
                        ? Optional.of("it exposes "
                                + (exposed.isEmpty() ? "no port" : ErrorMessages.shorten(exposed.toString(), 80))
                                + ", so name its port with the label wakeline.port")
                        : Optional.empty());
        Optional<String> unfit = whyItCannotSleep(id, settings, getsTraffic);

        List<Problem> problems = new ArrayList<>(one.labels().problems());
        obstacle.ifPresent(why -> problems.add(new Problem(id.toString(), why, Problem.Kind.CANNOT_START)));
        SettingConflicts.warnings(asked)
                .forEach(warning -> problems.add(new Problem(id.toString(), warning.toString())));
        unfit.ifPresent(why -> problems.add(new Problem(id.toString(), "it is not put to sleep, because " + why)));
        if (!one.dependencies().equals(new ComposeLabels(one.container()).dependencies())) {
            problems.add(
                    new Problem(
                            id.toString(),
                            "its new container has no depends_on, as after 'up --no-deps'. The old one's holds until Wakeline restarts; to keep it, run 'docker compose up --force-recreate'"));
        }
        if (asked.get(Keys.MIN_SCALE) > count) {
            problems.add(new Problem(
                    id.toString(),
                    "min-scale: Wakeline makes no containers, and there " + (count == 1 ? "is 1" : "are " + count)));
        }

        Set<WorkloadTraits.Quirk> quirks = EnumSet.of(WorkloadTraits.Quirk.CONTAINER);
        if (!getsTraffic && settings.get(Keys.QUEUE).isEmpty()) {
            quirks.add(WorkloadTraits.Quirk.UNMETERED);
        }
        if (removedWhenStopped.contains(id)) {
            quirks.add(WorkloadTraits.Quirk.REMOVED_WHEN_STOPPED);
        }
        Optional<String> pinned = one.labels().unreadable().stream()
                .findFirst()
                .map(setting -> "the label wakeline." + setting + " cannot be read")
                .or(() -> obstacle)
                .or(() -> unfit);
        return new ServiceDeclaration(
                new Revision(id, settings),
                one.container().id(),
                one.container().created(),
                count,
                pinned,
                obstacle,
                Set.copyOf(quirks),
                needed.contains(id.app().name()),
                List.copyOf(problems));
    }

    /** What was asked for, fitted to the containers that there are. */
    private static Settings inForce(Settings asked, Labelled one, int count, boolean needsPort) {
        Settings settings = asked.with(
                        Keys.MAX_SCALE,
                        Optional.of(Math.min(count, asked.get(Keys.MAX_SCALE).orElse(count))))
                .with(Keys.MIN_SCALE, Math.min(count, asked.get(Keys.MIN_SCALE)));
        List<Integer> exposed = one.container().exposed();
        if (needsPort
                && asked.get(Keys.CONTAINER_PORT).isEmpty()
                && exposed.size() == 1
                && !one.labels().unreadable().contains(Keys.CONTAINER_PORT)) {
            settings = settings.with(Keys.CONTAINER_PORT, Optional.of(exposed.get(0)));
        }
        if (!Collections.disjoint(one.labels().unreadable(), ROUTING)) {
            settings = settings.with(Keys.HOSTS, List.of());
        }
        if (asked.get(Keys.PROTOCOL) == Protocol.HTTPS
                && asked.get(Keys.TLS_NAME).isEmpty()
                && HttpValues.firstExactHost(asked.get(Keys.HOSTS)).isEmpty()) {
            settings = settings.with(Keys.TLS_NAME, Optional.of(one.id().name()));
        }
        return settings;
    }

    private Optional<String> whyItCannotSleep(RevisionId id, Settings settings, boolean getsTraffic) {
        if (removedWhenStopped.contains(id)) {
            return Optional.of("it was run with --rm, and a stop would remove it");
        }
        boolean wakeable = getsTraffic
                || needed.contains(id.app().name())
                || anyIsSet(settings, Keys.QUEUE, Keys.AWAKE_HOURS, Keys.AWAKE_UNTIL, Keys.ONCE, Keys.MIN_SCALE);
        return wakeable
                ? Optional.empty()
                : Optional.of(
                        "nothing would wake it again: it has no hosts, listen or queue, and no labelled container needs it");
    }

    private static boolean anyIsSet(Settings settings, Setting<?>... keys) {
        return Stream.of(keys).anyMatch(settings::changes);
    }
}
