package io.wakeline.platform.docker;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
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
    /** A container that Wakeline serves. */
    record Labelled(Container container, ContainerLabels labels) {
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

    private ProjectPlan(Collection<Labelled> containers, Settings defaults) {
        this.defaults = defaults;
        containers.stream()
                .sorted(Comparator.comparing(one -> one.container().created()))
                .forEach(one -> {
                    newest.put(one.id(), one);
                    replicas.computeIfAbsent(one.id(), id -> new HashSet<>())
                            .add(new ComposeLabels(one.container()).replica());
                    appOfService.put(one.id().name(), one.id().app().name());
                });
        for (Labelled one : newest.values()) {
            needed.addAll(needsOf(one));
            written(one).get(Keys.FALLBACK).ifPresent(fallbacks::add);
            new ComposeLabels(one.container())
                    .dependencies().stream()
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
        Stream<String> byCompose = new ComposeLabels(one.container())
                .dependencies().stream().flatMap(need -> Stream.ofNullable(appOfService.get(need.service())));
        return Stream.concat(written(one).get(Keys.NEEDS).stream(), byCompose)
                .distinct()
                .toList();
    }

    private ServiceDeclaration declare(Labelled one) {
        RevisionId id = one.id();
        List<Problem> problems = new ArrayList<>(one.labels().problems());
        int count = Objects.requireNonNull(replicas.get(id)).size();
        Settings settings = written(one).with(Keys.NEEDS, needsOf(one));
        if (runToTheirEnd.contains(id.name()) && !one.labels().settings().has(Keys.ONCE)) {
            settings = settings.with(Keys.ONCE, true);
        }
        Optional<String> mistake = SettingConflicts.machineError(settings).map(Problem::toString);
        SettingConflicts.warnings(settings)
                .forEach(warning -> problems.add(new Problem(id.toString(), warning.toString())));
        if (settings.get(Keys.MIN_SCALE) > count) {
            problems.add(new Problem(
                    id.toString(),
                    "min-scale: Wakeline makes no containers, and there " + (count == 1 ? "is 1" : "are " + count)));
        }
        settings = settings.with(
                        Keys.MAX_SCALE,
                        Optional.of(Math.min(count, settings.get(Keys.MAX_SCALE).orElse(count))))
                .with(Keys.MIN_SCALE, Math.min(count, settings.get(Keys.MIN_SCALE)));
        boolean getsTraffic =
                fallbacks.contains(id.app().name()) || anyIsSet(settings, Keys.HOSTS, Keys.PREVIEW_HOSTS, Keys.LISTEN);
        if (settings.get(Keys.CONTAINER_PORT).isEmpty()
                && !settings.get(Keys.ONCE)
                && (getsTraffic || anyIsSet(settings, Keys.READY_PATH, Keys.BUSY_PATH))) {
            List<Integer> exposed = one.container().exposed();
            if (exposed.size() == 1 && !one.labels().unreadable().contains(Keys.CONTAINER_PORT)) {
                settings = settings.with(Keys.CONTAINER_PORT, Optional.of(exposed.get(0)));
            } else if (mistake.isEmpty()) {
                mistake = Optional.of(
                        "it exposes " + (exposed.isEmpty() ? "no port" : ErrorMessages.shorten(exposed.toString(), 80))
                                + ", so name its port with the label wakeline.port");
            }
        }
        mistake.ifPresent(why -> problems.add(new Problem(id.toString(), why, Problem.Kind.CANNOT_START)));
        if (!Collections.disjoint(one.labels().unreadable(), ROUTING)) {
            settings = settings.with(Keys.HOSTS, List.of());
        }
        if (HttpValues.firstExactHost(settings.get(Keys.HOSTS)).isEmpty()
                && settings.get(Keys.PROTOCOL) == Protocol.HTTPS
                && settings.get(Keys.TLS_NAME).isEmpty()) {
            settings = settings.with(Keys.TLS_NAME, Optional.of(id.name()));
        }
        Optional<String> pinned = one.labels().unreadable().stream()
                .findFirst()
                .map(setting -> "the label wakeline." + setting + " cannot be read")
                .or(Optional.of(mistake)::get);
        boolean wakeable = getsTraffic
                || needed.contains(id.app().name())
                || anyIsSet(settings, Keys.QUEUE, Keys.AWAKE_HOURS, Keys.AWAKE_UNTIL, Keys.ONCE, Keys.MIN_SCALE);
        if (pinned.isEmpty() && !wakeable) {
            pinned = Optional.of("nothing would wake it again");
            problems.add(new Problem(
                    id.toString(),
                    "it has no hosts, listen or queue, and no labelled container needs it, so it is not put to sleep"));
        }
        return new ServiceDeclaration(
                new Revision(id, settings),
                one.container().id(),
                one.container().created(),
                count,
                pinned,
                mistake,
                getsTraffic,
                List.copyOf(problems));
    }

    private static boolean anyIsSet(Settings settings, Setting<?>... keys) {
        return Stream.of(keys).anyMatch(key -> !settings.get(key).equals(key.fallback()));
    }
}
