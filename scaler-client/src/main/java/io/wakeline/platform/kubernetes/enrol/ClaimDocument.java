package io.wakeline.platform.kubernetes.enrol;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.enrol.ClaimRecords.FirstSeen;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.state.DocumentCodec;
import io.wakeline.state.DocumentStore.Document;
import io.wakeline.state.ShardedDocument;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/**
 * The content of one shard of the claim records.
 *
 * @param emitted digests of the lasting warnings that have had their Event, which the API server keeps only for an hour
 * @param checkedAbove hosts up to this rank were granted by a release that let namespaces' hosts overlap. That release
 *     leaves the field out when it writes, which means that it granted all of them
 */
public record ClaimDocument(Map<String, ClaimRecords> namespaces, Set<String> emitted, long checkedAbove) {
    static final ClaimDocument EMPTY = new ClaimDocument(Map.of(), Set.of(), 0);

    /** Apart from the others, since the first release takes a kind that it does not know for damage. */
    private static final String OTHER_KINDS = "otherKinds";

    /** No annotation within its limits makes a longer one. */
    private static final int MAX_KEY_LENGTH = AnnotationSizeLimits.LONGEST_PATH + 1000;

    /** Jackson refuses a name above 50,000 characters, and the first release could store one. It is read, and dropped. */
    private static final JsonMapper JSON = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build());

    static final DocumentCodec<ClaimDocument> STORED = new DocumentCodec<>(
            "register",
            text -> new JsonObject(JSON.readValue(text, new TypeReference<Map<String, Object>>() {})),
            ClaimDocument::fromJson,
            ClaimDocument::toJson);

    private static ClaimDocument fromJson(JsonObject json) {
        JsonObject claims = json.getJsonObject("claims");
        ClaimRecords all = new ClaimRecords(
                firstSeen(json.getJsonObject("firstSeen")
                        .copy()
                        .mergeIn(json.getJsonObject(OTHER_KINDS, new JsonObject()))),
                claims.fieldNames().stream()
                        .filter(key -> key.length() <= MAX_KEY_LENGTH)
                        .collect(Collectors.toMap(key -> key, claims::getLong)));
        return new ClaimDocument(
                all.byNamespace(),
                json.getJsonArray("told", new JsonArray()).stream()
                        .map(String.class::cast)
                        .collect(Collectors.toUnmodifiableSet()),
                json.getLong("checkedAbove", all.highestRank()));
    }

    private static Map<ObjectRef, FirstSeen> firstSeen(JsonObject seen) {
        Map<ObjectRef, FirstSeen> firstSeen = new HashMap<>();
        for (String key : seen.fieldNames()) {

            JsonArray first = seen.getJsonArray(key);
            if (first.getInteger(1) < 0) {
                throw new IllegalArgumentException("a size is negative");
            }
            ObjectRef ref = ref(key);
            String uid = Objects.requireNonNull(first.getString(0));
            firstSeen.put(
                    ref,
                    new FirstSeen(
                            uid,
                            first.getInteger(1),
                            first.contains("keda"),
                            first.contains("parked"),
                            first.contains("asleep")));
        }
        return firstSeen;
    }

    /** Itself, once it is known to read back the same. */
    ClaimDocument checked() {
        Optional<Document> written = Optional.of(new Document(STORED.text(this), 0));
        if (!STORED.parse(written).content().equals(Optional.of(this))) {
            throw new IllegalStateException("the claim records would not read back as they were written");
        }
        return this;
    }

    private JsonObject toJson() {
        ClaimRecords all = ClaimRecords.of(namespaces.values());
        Map<String, Object> seen = new TreeMap<>();
        Map<String, Object> others = new TreeMap<>();
        all.firstSeen().forEach((ref, first) -> (ref.kind().custom() ? others : seen).put(key(ref), json(first)));
        JsonObject json =
                JsonObject.of("firstSeen", seen, "claims", new TreeMap<>(all.ranks()), "checkedAbove", checkedAbove);
        if (!others.isEmpty()) {
            json.put(OTHER_KINDS, others);
        }
        return emitted.isEmpty()
                ? json
                : json.put("told", emitted.stream().sorted().toList());
    }

    private static String key(ObjectRef ref) {
        ObjectRef.Kind kind = ref.kind();
        return (kind.custom() ? kind.apiVersion() + " " + kind.resource() + " " : "") + kind.word() + "/" + ref;
    }

    private static ObjectRef ref(String key) {
        String[] words = key.split(" ", 3);
        String[] parts = words[words.length - 1].split("/", 2);
        return ObjectRef.of(
                words.length == 3
                        ? new ObjectRef.Kind(parts[0], words[0], words[1])
                        : ObjectRef.Kind.named(parts[0]).orElseThrow(),
                parts[1]);
    }

    private static JsonArray json(FirstSeen first) {
        JsonArray json = JsonArray.of(first.uid(), first.size());
        if (first.ownedByKeda()) {
            json.add("keda");
        }
        if (first.takenForAsleep()) {
            json.add("asleep");
        }
        return first.parked() ? json.add("parked") : json;
    }

    /** What the entries add to the text. They are all ASCII. */
    static int bytes(ClaimRecords records) {
        return records.firstSeen().entrySet().stream()
                        .mapToInt(first -> bytes(first.getKey(), first.getValue()))
                        .sum()
                + records.ranks().entrySet().stream()
                        .mapToInt(rank -> bytes(rank.getKey(), rank.getValue()))
                        .sum();
    }

    static int bytes(ObjectRef ref, FirstSeen first) {
        return "\"\":,".length() + key(ref).length() + json(first).encode().length();
    }

    static int bytes(String key, long rank) {
        int escapes = (int) key.chars().filter(c -> c == '"').count();
        return "\"\":,".length() + key.length() + escapes + Long.toString(rank).length();
    }

    /** Whether a namespace with this many bytes may have had something left out. */
    static boolean fillsQuota(int bytes) {
        return bytes > ShardedDocument.QUOTA - 2 * MAX_KEY_LENGTH;
    }
}
