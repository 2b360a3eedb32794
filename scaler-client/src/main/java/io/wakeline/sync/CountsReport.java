package io.wakeline.sync;

import io.wakeline.app.RevisionId;
import java.util.Map;
import java.util.Set;

/**
 * An interceptor's counts, taken after it carried out the orders that this answers.
 *
 * @param counts leaves out revisions that have never had a request, or none since the stamp in the orders
 * @param drains those in force there, from any epoch
 */
public record CountsReport(
        ReportStamp stamp,
        Stage stage,
        Map<RevisionId, RevisionCounts> counts,
        Map<RevisionId, Set<DrainOrder>> drains) {
    /** How far the interceptor has come in stopping. The names are on the wire. */
    public enum Stage {
        SERVING,
        DRAINING,
        /** It has no request and will take none, so these counts are its last. */
        FINISHED
    }
}
