package io.wakeline.platform.kubernetes.enrol;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.state.ShardLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * One stored part of the register, in format 1.
 *
 * @param told digests of the lasting warnings that have had their Event, which the API server keeps only for an hour
 * @param checkedAbove hosts up to this rank were granted by a release that let namespaces' hosts overlap. That release
 *     leaves the field out when it writes, and then all of them were
 */
public record ClaimDocument(Map<String, ClaimRecords> namespaces, Set<String> told, long checkedAbove) {
    static final ClaimDocument EMPTY = new ClaimDocument(Map.of(), Set.of(), 0);

    private static final int FORMAT = 1;

    /** No annotation within its limits makes a longer one. */
    private static final int LONGEST_KEY = AnnotationLimits.LONGEST_PATH + 1000;

    /** Jackson refuses a name above 50,000 characters, and the release could store one. It is read, and dropped. */
    private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    /** Throws an {@link IllegalArgumentException} that says what is wrong with the text. */
    static ClaimDocument parse(String text) {
        try {
            JsonObject json = new JsonObject(JSON.readValue(text, new TypeReference<Map<String, Object>>() {}));
            if (json.getInteger("version") != FORMAT) {
                throw new IllegalArgumentException(
                        "it has the format " + json.getValue("version") + ", and this release reads " + FORMAT);
            }
            JsonObject claims = json.getJsonObject("claims");
            ClaimRecords all = new ClaimRecords(
                    firsts(json.getJsonObject("firstSeen")),
                    claims.fieldNames().stream()
                            .filter(key -> key.length() <= LONGEST_KEY)
                            .collect(Collectors.toMap(key -> key, claims::getLong)));
            return new ClaimDocument(
                    all.byNamespace(),
                    json.getJsonArray("told", new JsonArray()).stream()
                            .map(String.class::cast)
                            .collect(Collectors.toUnmodifiableSet()),
                    json.getLong("checkedAbove", all.highestRank()));
        } catch (IllegalArgumentException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("it is damaged", e);
        }
    }

    private static Map<ObjectRef, ClaimRecords.First> firsts(JsonObject seen) {
        Map<ObjectRef, ClaimRecords.First> firsts = new HashMap<>();
        for (String key : seen.fieldNames()) {
            String[] parts = key.split("/", 2);
            JsonArray first = seen.getJsonArray(key);
            if (first.getInteger(1) < 0) {
                throw new IllegalArgumentException("it is damaged");
            }
            firsts.put(
                    ObjectRef.of(ObjectRef.Kind.named(parts[0]).orElseThrow(), parts[1]),
                    new ClaimRecords.First(
                            Objects.requireNonNull(first.getString(0)),
                            first.getInteger(1),
                            first.contains("keda"),
                            first.contains("parked")));
        }
        return firsts;
    }

    /** Its text, which is known to read back the same. */
    String checkedText() {
        String text = text();
        if (!parse(text).equals(this)) {
            throw new IllegalStateException("the register would not read back as it was written");
        }
        return text;
    }

    String text() {
        ClaimRecords all = ClaimRecords.of(namespaces.values());
        Map<String, Object> seen = new TreeMap<>();
        all.firsts().forEach((ref, first) -> seen.put(ref.kind().word() + "/" + ref, json(first)));
        JsonObject json = JsonObject.of(
                "version",
                FORMAT,
                "firstSeen",
                new JsonObject(seen),
                "claims",
                new JsonObject(new TreeMap<String, Object>(all.ranks())),
                "checkedAbove",
                checkedAbove);
        if (!told.isEmpty()) {
            json.put("told", new JsonArray(told.stream().sorted().toList()));
        }
        return json.encode();
    }

    private static JsonArray json(ClaimRecords.First first) {
        JsonArray json = JsonArray.of(first.uid(), first.size());
        if (first.kedas()) {
            json.add("keda");
        }
        return first.parked() ? json.add("parked") : json;
    }

    /** What the entries add to the text. They are all ASCII. */
    static int bytes(ClaimRecords records) {
        return records.firsts().entrySet().stream()
                        .mapToInt(first -> bytes(first.getKey(), first.getValue()))
                        .sum()
                + records.ranks().entrySet().stream()
                        .mapToInt(rank -> bytes(rank.getKey(), rank.getValue()))
                        .sum();
    }

    static int bytes(ObjectRef ref, ClaimRecords.First first) {
        return "\"//\":[\"\",],".length()
                + ref.kind().word().length()
                + ref.namespace().length()
                + ref.name().length()
                + first.uid().length()
                + Integer.toString(first.size()).length()
                + (first.kedas() ? ",\"keda\"".length() : 0)
                + (first.parked() ? ",\"parked\"".length() : 0);
    }

    static int bytes(String key, long rank) {
        int escapes = (int) key.chars().filter(c -> c == '"').count();
        return "\"\":,".length() + key.length() + escapes + Long.toString(rank).length();
    }

    /** Whether a namespace with this many bytes may have had something left out. */
    static boolean fillsShare(int bytes) {
        return bytes > ShardLayout.SHARE - 2 * LONGEST_KEY;
    }
}
