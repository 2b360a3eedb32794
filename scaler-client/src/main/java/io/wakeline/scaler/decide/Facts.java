package io.wakeline.scaler.decide;

import io.wakeline.app.Workload;

/**
 * All that one decision rests on.
 *
 * @param idleNanos since the last request ended, the revision was first seen or first became ready, whichever is latest
 */
public record Facts(
        Workload workload,
        int held,
        int inFlight,
        long idleNanos,
        LoadSizing sizing,
        StartAttempts attempts,
        MissingData missing) {
    public boolean busy() {
        return held > 0 || inFlight > 0;
    }
}
