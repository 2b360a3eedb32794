package io.wakeline.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.wakeline.app.RevisionId;
import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.decide.MissingData;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.slots.SlotDemand;
import io.wakeline.slots.SlotLoan;
import io.wakeline.slots.SlotRequest;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.RevisionOrder;
import io.wakeline.sync.ScalerOrders;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the release writes, reads and refuses. It runs beside later ones during an upgrade, so the texts stay. */
class WireFormatTest {
    private static final Set<String> OPTIONAL =
            Set.of("since", "drain", "idleNanos", "wokenBy", "desired", "demand", "doubtNow", "doubtPast", "members");

    /** The keys of maps, which are not fields. */
    private static final Pattern KEY = Pattern.compile(".*/.*");

    @SuppressWarnings("ImmutableEnumChecker") // Each message is an immutable record.
    private enum Sample {
        ORDERS(Samples.ORDERS, Samples.ORDERS_TEXT),
        FIRST_ORDERS(new ScalerOrders(1, 2, Map.of(Samples.API, RevisionOrder.NONE), Optional.empty()), """
                {"epoch":1,"round":2,"since":null,
                 "revisions":{"shop/api/api-v2":{"drain":null,"kept":[],"refuseNanos":0}}}"""),
        REPORT(Samples.REPORT, Samples.REPORT_TEXT),
        REPORT_OF_A_WAKE(
                new CountsReport(
                        new ReportStamp("p1", 1),
                        CountsReport.Stage.DRAINING,
                        Map.of(Samples.API, RevisionCounts.NONE.wokenBy(new RevisionCounts.Cause("GET /\u00e9", 8))),
                        Map.of()),
                """
                {"mark":{"process":"p1","nanos":1},"stage":"DRAINING","drains":{},
                 "counts":{"shop/api/api-v2":{"wokenBy":{"request":"GET /\u00e9","agoNanos":8},"held":0,"inFlight":0,
                   "idleNanos":null,"arrivals":0,"completions":0,"heldNanos":0,"inFlightNanos":0,"busy":{}}}}"""),
        OVERVIEW(Samples.OVERVIEW, Samples.OVERVIEW_TEXT),
        OVERVIEW_FOR_KEDA(forKeda(MissingData.NONE), """
                {"leading":false,"interceptors":[],
                 "revisions":[{"id":"shop/api/api-v2","state":"WAKING","weight":90,"held":3,"inFlight":2,"ready":0,
                   "desired":4,"reason":"why","demand":{"active":true,"load":2.5}}]}"""),
        OVERVIEW_WITH_DATA_MISSING(forKeda(new MissingData(Optional.of("silent"), Optional.of("gap"))), """
                {"leading":false,"interceptors":[],
                 "revisions":[{"id":"shop/api/api-v2","state":"WAKING","weight":90,"held":3,"inFlight":2,"ready":0,
                   "desired":4,"reason":"why",
                   "demand":{"active":true,"load":2.5,"doubtNow":"silent","doubtPast":"gap"}}]}"""),
        OVERVIEW_OF_AN_ENVIRONMENT(ofAnEnvironment(), """
                {"leading":true,"interceptors":[],
                 "revisions":[{"id":"shop/shop/shop","state":"WAKING","weight":100,"held":3,"inFlight":0,"ready":2,
                   "desired":3,"reason":"waits for db","members":[
                     {"id":"shop/web/web","state":"AWAKE","weight":100,"held":3,"inFlight":0,"ready":2,
                      "desired":2,"reason":"ready"},
                     {"id":"shop/db/db","state":"WAKING","weight":100,"held":0,"inFlight":0,"ready":0,
                      "desired":1,"reason":"starting"}]}]}"""),
        SLOT_REQUEST(
                new SlotRequest(
                        "p1", 6, Map.of(Samples.API, new SlotDemand(4, Map.of("x/1", 3), 2, 9, List.of("y/2", "x/1")))),
                """
                {"borrower":"p1","serial":6,"needs":{"shop/api/api-v2":
                  {"cap":4,"busy":{"x/1":3},"waiting":2,"waitedNanos":9,"usable":["y/2","x/1"]}}}"""),
        SLOT_LOAN(new SlotLoan(Map.of(Samples.API, Map.of("y/2", 2))), """
                {"slots":{"shop/api/api-v2":{"y/2":2}}}""");

        final Object message;
        final String text;

        Sample(Object message, String text) {
            this.message = message;
            this.text = text;
        }

        Object read(String json) {
            return WireFormatTest.read(message, Buffer.buffer(json));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMessageIsWrittenWithTheSameFieldsInNoMoreBytes(Sample sample) {
        Buffer written = write(sample.message);

        assertThat(written.toJsonObject()).isEqualTo(new JsonObject(sample.text));
        assertThat(written.length())
                .isEqualTo(new JsonObject(sample.text).toBuffer().length());
    }

    @ParameterizedTest
    @EnumSource
    void aMessageIsReadWithOrWithoutTheFieldsOfALaterRelease(Sample sample) {
        JsonObject json = new JsonObject(sample.text);
        assertThat(sample.read(json.encode())).isEqualTo(sample.message);

        eachRecord(json, one -> one.put("later", JsonObject.of("x", List.of(1))));
        assertThat(sample.read(json.encode())).isEqualTo(sample.message);
    }

    @ParameterizedTest
    @EnumSource
    void onlyOptionalFieldsMayBeMissingOrNull(Sample sample) {
        JsonObject json = new JsonObject(sample.text);
        eachRecord(json, one -> {
            for (String field : List.copyOf(one.fieldNames())) {
                Object value = one.remove(field);
                String missing = json.encode();
                one.putNull(field);
                String asNull = json.encode();
                one.put(field, value);
                if (OPTIONAL.contains(field)) {
                    assertThat(sample.read(missing)).isEqualTo(sample.read(asNull));
                } else {
                    assertRefused(sample, missing);
                    assertRefused(sample, asNull);
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ORDERS           | "epoch":7,"round"  | "epoch":"7","round"
            ORDERS           | "whole":false      | "whole":0
            ORDERS           | "whole":false      | "whole":"false"
            ORDERS           | ["api-x/0a1b"]     | [null]
            ORDERS           | ["api-x/0a1b"]     | [1]
            ORDERS           | ["api-x/0a1b"]     | "api-x/0a1b"
            ORDERS           | "kept":[           | "kept":[null,
            ORDERS           | shop/api/api-v2    | shop/api
            ORDERS           | "revisions":{      | "revisions":{"a/b/c":null,
            ORDERS           | :5}}}              | :5}}}{}
            ORDERS           | :5}}}              | :5}}
            REPORT           | "SERVING"          | "serving"
            REPORT           | "SERVING"          | 0
            REPORT           | "SERVING"          | "0"
            REPORT           | "held":3           | "held":-3
            REPORT           | "held":3           | "held":""
            REPORT           | "held":3           | "held":4294967296
            REPORT           | "inFlight":2       | "inFlight":-2
            REPORT           | "idleNanos":4      | "idleNanos":-4
            REPORT           | "idleNanos":4      | "idleNanos":"4"
            REPORT           | "arrivals":15      | "arrivals":-15
            REPORT           | "completions":10   | "completions":-10
            REPORT           | 0a1b":2            | 0a1b":-2
            REPORT           | 0a1b":2            | 0a1b":null
            REPORT_OF_A_WAKE | "agoNanos":8       | "agoNanos":-8
            OVERVIEW         | "AWAKE"            | "DOZING"
            OVERVIEW         | shop/api/api-v2    | shop
            OVERVIEW         | "interceptors":[   | "interceptors":[null,
            SLOT_REQUEST     | "cap":4            | "cap":-4
            SLOT_REQUEST     | "x/1":3            | "x/1":-3
            SLOT_REQUEST     | "waiting":2        | "waiting":-2
            SLOT_REQUEST     | "waitedNanos":9    | "waitedNanos":-9
            SLOT_LOAN        | :2                 | :-2
            SLOT_LOAN        | {"y/2":2}          | null
            """)
    void aMalformedMessageIsRefused(Sample sample, String piece, String replacement) {
        assertThat(sample.text).contains(piece);
        assertRefused(sample, sample.text.replace(piece, replacement));
    }

    @ParameterizedTest
    @EnumSource
    void whatIsNoObjectIsRefused(Sample sample) {
        List.of("", "null", "[]", "1").forEach(text -> assertRefused(sample, text));
    }

    @ParameterizedTest
    @EnumSource(names = {"ORDERS", "FIRST_ORDERS", "SLOT_REQUEST"})
    void aCallIsItsMessageAndANonce(Sample sample) {
        assertThat(PeerJson.writeWithNonce(sample.message, Long.MIN_VALUE).toJsonObject())
                .isEqualTo(new JsonObject(sample.text).put("nonce", Long.MIN_VALUE));
    }

    @Test
    void anOverviewFromAReleaseWithoutEnvironmentsHasNoMembers() {
        assertThat(Samples.OVERVIEW_TEXT).doesNotContain("members");

        Overview read = PeerJson.readOverview(Buffer.buffer(Samples.OVERVIEW_TEXT));

        assertThat(read.revisions())
                .singleElement()
                .satisfies(one -> assertThat(one.members()).isEmpty());
    }

    @Test
    void aMessageMayBeAThousandLevelsDeep() {
        Sample loan = Sample.SLOT_LOAN;
        String start = "{\"later\":";
        String end = "," + loan.text.substring(1);

        assertThat(loan.read(start + "[".repeat(999) + "]".repeat(999) + end)).isEqualTo(loan.message);
        assertRefused(loan, start + "[".repeat(1000) + "]".repeat(1000) + end);
    }

    /** PAUSED is unknown to the release, and is never sent: only an interceptor that is alone pauses anything. */
    @Test
    void statesKeepTheNamesThatTheyHaveOnTheWire() {
        List<Enum<?>> all = new ArrayList<>(List.of(CountsReport.Stage.values()));
        Collections.addAll(all, RevisionStatus.State.values());
        Collections.addAll(all, InterceptorHealth.State.values());

        assertThat(all)
                .hasToString("[SERVING, DRAINING, FINISHED, ASLEEP, WAKING, AWAKE, DRAINING, FAILED, PAUSED,"
                        + " HEALTHY, DRAINING, SKIPPED]");
    }

    private static Overview forKeda(MissingData missing) {
        Optional<KedaDemand> demand = Optional.of(new KedaDemand(true, 2.5, missing));
        RevisionStatus status = new RevisionStatus(
                Samples.API, RevisionStatus.State.WAKING, 90, 3, 2, 0, OptionalInt.of(4), "why", demand);
        return new Overview(List.of(status), List.of(), false);
    }

    private static Overview ofAnEnvironment() {
        List<RevisionStatus> members = List.of(
                new RevisionStatus(
                        RevisionId.of("shop", "web", "web"),
                        RevisionStatus.State.AWAKE,
                        100,
                        3,
                        0,
                        2,
                        OptionalInt.of(2),
                        "ready",
                        Optional.empty()),
                new RevisionStatus(
                        RevisionId.of("shop", "db", "db"),
                        RevisionStatus.State.WAKING,
                        100,
                        0,
                        0,
                        0,
                        OptionalInt.of(1),
                        "starting",
                        Optional.empty()));
        return new Overview(
                List.of(RevisionStatus.ofEnvironment("shop", members, true, "waits for db")), List.of(), true);
    }

    private static void assertRefused(Sample sample, String text) {
        assertThatThrownBy(() -> sample.read(text), "%s", text).isInstanceOf(RuntimeException.class);
    }

    /** Visits each object that has fields, innermost first. */
    private static void eachRecord(Object json, Consumer<JsonObject> visit) {
        if (json instanceof JsonObject object) {
            object.forEach(field -> eachRecord(field.getValue(), visit));
            if (!object.fieldNames().stream().allMatch(KEY.asMatchPredicate())) {
                visit.accept(object);
            }
        } else if (json instanceof Iterable<?> array) {
            array.forEach(element -> eachRecord(element, visit));
        }
    }

    private static Buffer write(Object message) {
        if (message instanceof CountsReport report) {
            return PeerJson.writeReport(report);
        }
        return message instanceof Overview overview ? PeerJson.writeOverview(overview) : PeerJson.write(message);
    }

    private static Object read(Object like, Buffer body) {
        if (like instanceof ScalerOrders) {
            return PeerJson.readOrders(body);
        } else if (like instanceof CountsReport) {
            return PeerJson.readReport(body);
        } else if (like instanceof Overview) {
            return PeerJson.readOverview(body);
        }
        return like instanceof SlotRequest ? PeerJson.readSlotRequest(body) : PeerJson.readLoan(body);
    }
}
