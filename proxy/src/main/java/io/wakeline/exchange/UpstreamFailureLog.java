package io.wakeline.exchange;

import io.netty.util.concurrent.EventExecutor;
import io.wakeline.app.RevisionId;
import io.wakeline.settings.value.ErrorMessages;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why instances failed requests, and why TCP connections were closed. Within a period, a revision's cause is
 * logged once and then counted, so that a flood neither fills the log nor hides another app's failure. Belongs to its
 * event loop.
 */
public final class UpstreamFailureLog {
    private static final Logger LOG = LoggerFactory.getLogger(UpstreamFailureLog.class);
    private static final int PERIOD_SECONDS = 10;
    private static final int MAX_REVISIONS = 50;
    private static final int MAX_CAUSES = 5;

    /** A cause may quote the app. */
    private static final int CAUSE_CHARS = 200;

    private static final String OTHER_CAUSES = "other causes";

    private final EventExecutor loop;

    /** How many of each went unlogged in this period. */
    private final Map<RevisionId, Map<String, Integer>> repeats = new LinkedHashMap<>();

    private int ofOtherRevisions;

    UpstreamFailureLog(EventExecutor loop) {
        this.loop = loop;
    }

    void failed(RevisionId revision, String fullCause, Supplier<String> request) {
        if (repeats.isEmpty()) {
            loop.schedule(this::endPeriod, PERIOD_SECONDS, TimeUnit.SECONDS);
        } else if (repeats.size() == MAX_REVISIONS && !repeats.containsKey(revision)) {
            ofOtherRevisions++;
            return;
        }
        String cause = ErrorMessages.shorten(fullCause, CAUSE_CHARS);
        Map<String, Integer> causes = repeats.computeIfAbsent(revision, first -> new LinkedHashMap<>());
        if (causes.containsKey(cause)) {
            causes.merge(cause, 1, Integer::sum);
        } else if (causes.size() >= MAX_CAUSES) {
            causes.merge(OTHER_CAUSES, 1, Integer::sum);
        } else {
            causes.put(cause, 0);
            LOG.warn("{}: {}: {}", revision, request.get(), cause);
        }
    }

    private void endPeriod() {
        repeats.forEach((revision, causes) -> causes.forEach((cause, count) -> {
            if (count > 0) {
                LOG.warn("{}: {} more failed within {}s: {}", revision, count, PERIOD_SECONDS, cause);
            }
        }));
        if (ofOtherRevisions > 0) {
            LOG.warn("{} requests of other revisions failed within {}s", ofOtherRevisions, PERIOD_SECONDS);
        }
        repeats.clear();
        ofOtherRevisions = 0;
    }
}
