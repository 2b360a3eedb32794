package io.wakeline.config;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Settings;
import java.util.List;
import java.util.Map;

/**
 * What a valid file declares.
 *
 * @param revisions in the file's order, each with an absolute {@code dir} and {@code env-file}. That file's
 *     variables are part of {@code env}, and are secrets
 * @param own what each revision and its app set themselves, without the defaults
 */
public record Config(List<Revision> revisions, Map<RevisionId, Settings> own) {
    public Config {
        revisions = List.copyOf(revisions);
        own = Map.copyOf(own);
    }

    /** What is wrong but does not stop the other apps from running. Each call builds a whole route table to find it. */
    public List<Problem> problems() {
        return ConfigProblems.of(revisions);
    }
}
