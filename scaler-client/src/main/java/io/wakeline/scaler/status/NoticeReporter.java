package io.wakeline.scaler.status;

import io.wakeline.app.RevisionId;
import io.wakeline.platform.Platform;
import io.wakeline.platform.RevisionNotice;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a revision's owner what Wakeline did and why: in the log, and wherever the platform shows such things. */
public final class NoticeReporter {
    private static final Logger LOG = LoggerFactory.getLogger(NoticeReporter.class);

    private NoticeReporter() {}

    public static void note(Platform platform, RevisionId id, RevisionNotice.Kind kind, String message) {
        log(id.toString(), kind, message);
        platform.publish(id, new RevisionNotice(kind, message));
    }

    public static void noteForEnvironment(
            Platform platform, String namespace, RevisionNotice.Kind kind, String message) {
        log("environment " + namespace, kind, message);
        platform.publishForEnvironment(namespace, new RevisionNotice(kind, message));
    }

    private static void log(String subject, RevisionNotice.Kind kind, String message) {
        if (kind.warning()) {
            LOG.warn("{}: {}", subject, message);
        } else {
            LOG.info("{}: {}", subject, message);
        }
    }
}
