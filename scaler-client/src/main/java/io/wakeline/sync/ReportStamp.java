package io.wakeline.sync;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * When a report was made.
 *
 * @param process differs after a restart, when the totals start again
 * @param nanos by that process's own clock
 */
public record ReportStamp(
        @JsonProperty("process") String process,
        @JsonProperty("nanos") long nanos) {}
