package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.app.AppId;
import io.wakeline.app.Revision;
import io.wakeline.app.RouteClaim;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.HeaderMatch;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What cannot be worked out again from the cluster, for one namespace or several: the size at which each object was
 * first seen, and who asked for each host and route first.
 *
 * @param ranks by {@code NAMESPACE HOST} and {@code NAMESPACE/APP HOST/PATH}
 */
public record ClaimRecords(Map<ObjectRef, FirstSeen> firstSeen, Map<String, Long> ranks) {
    public static final ClaimRecords EMPTY = new ClaimRecords(Map.of(), Map.of());

    /** Until a claim is recorded it ranks behind all that are, and by the age of its object. */
    private static final long UNRECORDED = 1L << 50;

    private static final Pattern AFTER_NAMESPACE = Pattern.compile("[ /]");

    /** An object as it was first seen.
     *
     * @param size for one whose size Wakeline does not choose, the last that was not zero
     * @param ownedByKeda whether KEDA owned its replicas when it was last seen
     * @param parked whether it is at zero, and was found so or put there by someone else
     * @param takenForAsleep whether its zero counts as its environment's sleep, until it is next raised
     */
    public record FirstSeen(String uid, int size, boolean ownedByKeda, boolean parked, boolean takenForAsleep) {
        public FirstSeen(String uid, int size, boolean ownedByKeda, boolean parked) {
            this(uid, size, ownedByKeda, parked, false);
        }
    }

    public Optional<FirstSeen> first(ScaleTarget target) {
        return Optional.ofNullable(firstSeen.get(target.ref()))
                .filter(first -> first.uid().equals(target.uid()));
    }

    /** {@code checkedAbove} is {@link ClaimDocument#checkedAbove}. */
    public List<RouteClaim> claims(ScaleTarget target, Revision revision, long checkedAbove) {
        long unrecorded = UNRECORDED + target.created();
        AppId app = revision.id().app();
        String headers = headersKey(revision.settings());
        BiFunction<String, String, RouteClaim> claim = (host, path) -> {
            long hostRank = ranks.getOrDefault(hostKey(app.namespace(), host), unrecorded);
            long routeRank = ranks.getOrDefault(routeKey(app, host, path, headers), unrecorded);
            return new RouteClaim(host, path, hostRank, routeRank, hostRank <= checkedAbove);
        };
        Settings settings = revision.settings();
        return Stream.concat(
                        settings.get(Keys.HOSTS).stream()
                                .flatMap(host ->
                                        settings.get(Keys.PATHS).stream().map(path -> claim.apply(host, path))),
                        settings.get(Keys.PREVIEW_HOSTS).stream().map(host -> claim.apply(host, "/")))
                .toList();
    }

    /** Whether its first size is here, and its claims if it is served. */
    public boolean covers(ScaleTarget target, EnrolledWorkload enrolment) {
        return first(target).isPresent()
                && (!enrolment.served() || keys(target, enrolment.revision()).allMatch(ranks::containsKey));
    }

    static Stream<String> keys(ScaleTarget target, Revision revision) {
        AppId app = revision.id().app();
        String headers = headersKey(revision.settings());
        return EMPTY.claims(target, revision, 0).stream()
                .flatMap(claim -> Stream.of(
                        hostKey(app.namespace(), claim.host()), routeKey(app, claim.host(), claim.path(), headers)));
    }

    long highestRank() {
        return ranks.values().stream().mapToLong(Long::longValue).max().orElse(0);
    }

    static ClaimRecords of(Collection<ClaimRecords> parts) {
        ClaimRecords all = new ClaimRecords(new HashMap<>(), new HashMap<>());
        for (ClaimRecords part : parts) {
            all.firstSeen.putAll(part.firstSeen);
            all.ranks.putAll(part.ranks);
        }
        return all;
    }

    Map<String, ClaimRecords> byNamespace() {
        Map<String, ClaimRecords> parts = new HashMap<>();
        firstSeen.forEach((ref, first) -> part(parts, ref.namespace()).firstSeen.put(ref, first));
        ranks.forEach((key, rank) -> part(parts, namespaceIn(key)).ranks.put(key, rank));
        return parts;
    }

    private static ClaimRecords part(Map<String, ClaimRecords> parts, String namespace) {
        return parts.computeIfAbsent(namespace, first -> new ClaimRecords(new HashMap<>(), new HashMap<>()));
    }

    static String namespaceIn(String key) {
        return AFTER_NAMESPACE.split(key, 2)[0];
    }

    static String hostKey(String namespace, String host) {
        return namespace + " " + host;
    }

    private static String routeKey(AppId app, String host, String path, String headers) {
        return app + " " + host + path + headers;
    }

    private static String headersKey(Settings settings) {
        // In any order they are the same route.
        List<HeaderMatch> headers = settings.get(Keys.HEADERS).stream()
                .distinct()
                .sorted(Comparator.comparing(HeaderMatch::name)
                        .thenComparing(header -> header.value().orElse("")))
                .toList();
        // A header's value may be a token, and has no place in a ConfigMap.
        return headers.isEmpty()
                ? ""
                : " " + UUID.nameUUIDFromBytes(Keys.HEADERS.show(headers).getBytes(StandardCharsets.UTF_8));
    }
}
