package io.wakeline.app;

/**
 * Which object a revision is, and when it was made.
 *
 * @param uid differs if it is deleted and made again, and stays the same when Wakeline restarts
 * @param order higher for a later revision of the same app
 */
public record RevisionUidAndOrder(String uid, long order) {}
