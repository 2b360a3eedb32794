package io.wakeline.peer;

import io.wakeline.app.RevisionId;
import io.wakeline.scaler.collect.InterceptorHealth;
import io.wakeline.scaler.status.Overview;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.sync.CountsReport;
import io.wakeline.sync.DrainOrder;
import io.wakeline.sync.ReportStamp;
import io.wakeline.sync.RevisionCounts;
import io.wakeline.sync.RevisionOrder;
import io.wakeline.sync.ScalerOrders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/** Messages of version 1, and what they mean. Two releases run side by side during an upgrade, so the texts stay. */
final class Samples {
    static final String KEY = "a-secret-for-tests-only";
    static final RevisionId API = RevisionId.of("shop", "api", "api-v2");

    private static final DrainOrder DRAIN = new DrainOrder(7, 2, 90_001, false, Set.of("api-x/0a1b"));
    private static final String DRAIN_TEXT = """
            {"epoch":7,"serial":2,"version":90001,"whole":false,"instances":["api-x/0a1b"]}""";

    static final ScalerOrders ORDERS = new ScalerOrders(
            7,
            40,
            Map.of(API, new RevisionOrder(Optional.of(DRAIN), Set.of(DRAIN), 5)),
            Optional.of(new ReportStamp("p1", -9)));
    static final String ORDERS_TEXT = """
            {"epoch":7,"round":40,"since":{"process":"p1","nanos":-9},
             "revisions":{"shop/api/api-v2":{"drain":DRAIN,"kept":[DRAIN],"refuseNanos":5}}}""".replace("DRAIN", DRAIN_TEXT);

    static final CountsReport REPORT = new CountsReport(
            new ReportStamp("p1", 1000),
            CountsReport.Stage.SERVING,
            Map.of(
                    API,
                    new RevisionCounts(
                            3,
                            2,
                            OptionalLong.of(4),
                            15,
                            10,
                            Long.MIN_VALUE,
                            60,
                            Map.of("api-x/0a1b", 2),
                            Optional.empty())),
            Map.of(API, Set.of(DRAIN)));
    static final String REPORT_TEXT = """
            {"mark":{"process":"p1","nanos":1000},"stage":"SERVING",
             "counts":{"shop/api/api-v2":{"held":3,"inFlight":2,"idleNanos":4,"arrivals":15,"completions":10,
               "heldNanos":-9223372036854775808,"inFlightNanos":60,"busy":{"api-x/0a1b":2}}},
             "drains":{"shop/api/api-v2":{"inForce":[DRAIN]}}}""".replace("DRAIN", DRAIN_TEXT);

    static final Overview OVERVIEW = new Overview(
            List.of(new RevisionStatus(
                    API, RevisionStatus.State.AWAKE, 100, 3, 2, 1, OptionalInt.empty(), "why", Optional.empty())),
            List.of(new InterceptorHealth("b", InterceptorHealth.State.SKIPPED)),
            true);
    static final String OVERVIEW_TEXT = """
            {"leading":true,"interceptors":[{"name":"b","state":"SKIPPED"}],
             "revisions":[{"id":"shop/api/api-v2","state":"AWAKE","weight":100,"held":3,"inFlight":2,"ready":1,
               "desired":null,"reason":"why"}]}""";

    private Samples() {}

    static PeerSecret secret(Path file, String text) throws IOException {
        return new PeerSecret(Optional.of(Files.writeString(file, text)));
    }
}
