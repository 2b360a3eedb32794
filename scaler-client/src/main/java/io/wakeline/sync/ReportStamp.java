package io.wakeline.sync;

/**
 * When a report was made.
 *
 * @param process differs after a restart, when the totals start again
 * @param nanos by that process's own clock
 */
public record ReportStamp(String process, long nanos) {}
