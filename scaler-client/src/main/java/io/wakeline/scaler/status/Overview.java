package io.wakeline.scaler.status;

import io.wakeline.scaler.collect.InterceptorHealth;
import java.util.List;

/**
 * The whole installation, as of one round.
 *
 * @param leading whether the scaler ran here. If not, the counts are true and the decisions are unknown
 */
public record Overview(List<RevisionStatus> revisions, List<InterceptorHealth> interceptors, boolean leading) {}
