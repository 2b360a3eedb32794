package io.wakeline.server;

import io.wakeline.app.RevisionId;
import io.wakeline.peer.PeerClient;
import io.wakeline.platform.Leadership;
import io.wakeline.scaler.collect.Peer;
import java.util.List;
import java.util.Optional;

/** How one running Wakeline finds the others, and their leader. */
interface Membership {
    /** Whether other interceptors may exist. */
    boolean shared();

    /** Where a stored document is, for messages. */
    String where(String document);

    String self();

    Leadership leadership();

    Optional<String> leader();

    List<Peer> others();

    /** A request waits here for a revision that only KEDA may wake. */
    default void tellKeda(RevisionId id) {}

    /** Empty unless another interceptor leads. */
    Optional<PeerClient> otherLeader();
}
