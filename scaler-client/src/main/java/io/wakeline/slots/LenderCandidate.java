package io.wakeline.slots;

import io.wakeline.app.RevisionId;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * An interceptor that could be a lender.
 *
 * @param incarnation differs after a restart, when it has forgotten its loans
 * @param eligible whether the platform has it as ready and not terminating
 */
public record LenderCandidate(String name, String incarnation, boolean eligible, LendCall lend) {
    /**
     * A revision's lender, by rendezvous hash, so that an interceptor which comes or goes moves only its own share.
     * Those that are not eligible are chosen only if none is. Releases that run side by side must agree on the result.
     */
    public static LenderCandidate lenderOf(RevisionId id, List<LenderCandidate> all) {
        String revision = id.app().namespace() + "/" + id.app().name() + "/" + id.name();
        return Collections.max(
                all,
                Comparator.comparing(LenderCandidate::eligible)
                        .thenComparing(one -> UUID.nameUUIDFromBytes(
                                        (one.name + "/" + revision).getBytes(StandardCharsets.UTF_8))
                                .getLeastSignificantBits()));
    }
}
