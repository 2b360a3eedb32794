package io.wakeline.platform.docker;

import io.wakeline.app.Revision;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Settings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a revision's labels, and those of the rest of its project, add up to.
 *
 * @param template the id of its newest container
 * @param pinned why it must not be lowered
 * @param obstacle why it must not be started
 * @param needed whether another of its project needs it
 */
record ServiceDeclaration(
        Revision revision,
        String template,
        Instant created,
        int containers,
        Optional<String> pinned,
        Optional<String> obstacle,
        Set<WorkloadTraits.Quirk> quirks,
        boolean needed,
        List<Problem> problems) {
    Settings settings() {
        return revision.settings();
    }
}
