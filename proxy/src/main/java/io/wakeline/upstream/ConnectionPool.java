package io.wakeline.upstream;

import io.wakeline.exchange.side.UpstreamSide;

/** One event loop's connections to one instance, in one protocol. */
interface ConnectionPool {
    /** Idle for 1 to 1.5 s: less than apps wait (Gunicorn 2 s), so that their close does not race our next request. */
    int IDLE_SWEEPS = 3;

    void dial(UpstreamSide.Listener listener);

    /** Closes what has been idle too long. Returns true if the pool is empty, and must then not be used again. */
    boolean sweep();

    /** Closes idle connections beyond this many, and returns how many are left. */
    int keepIdle(int max);
}
