package io.wakeline.platform.process;

import java.util.function.BooleanSupplier;

/** Notices by its port that an app has died, when there is no process to wait for. One thread uses it. */
final class PortWatch {
    private static final int MAX_REFUSALS = 3;
    private static final int MAX_BARE_CONNECTIONS = 2;

    private final BooleanSupplier listed;
    private final BooleanSupplier accepts;
    private int refusals;
    private int accepted;

    /**
     * @param listed whether the system lists a socket on the port
     * @param accepts connects to it
     */
    PortWatch(BooleanSupplier listed, BooleanSupplier accepts) {
        this.listed = listed;
        this.accepts = accepts;
    }

    /**
     * Checks once, and returns true for the third refusal in a row. If the port is open but not listed, an app that
     * may mind bare connections is soon left alone, and only its clients can then find it dead.
     */
    boolean justClosed(boolean speaksHttp) {
        if (listed.getAsBoolean() || (!speaksHttp && accepted >= MAX_BARE_CONNECTIONS)) {
            refusals = 0;
        } else if (accepts.getAsBoolean()) {
            refusals = 0;
            accepted++;
        } else {
            refusals++;
        }
        return refusals == MAX_REFUSALS;
    }
}
