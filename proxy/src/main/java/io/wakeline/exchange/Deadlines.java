package io.wakeline.exchange;

import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.exchange.reply.WaitingPage;
import io.wakeline.hold.RequestLimits;
import io.wakeline.hold.RevisionQueue;

/** The times of one request, and the deadline that follows from them in each phase. */
final class Deadlines {
    final long arrived;
    private long phaseBegan;
    private long lastActivity;
    private long held;
    private long longestSilence = RequestLimits.NEVER;

    Deadlines(long arrived) {
        this.arrived = arrived;
        this.phaseBegan = arrived;
    }

    void phaseEnded(RequestPhase phase, long now) {
        if (phase == RequestPhase.HELD) {
            held += Math.max(1, now - phaseBegan);
        }
        phaseBegan = now;
        lastActivity = now;
    }

    void active(long now) {
        lastActivity = now;
    }

    /** Shortens {@code idle-timeout}, counted from now at the earliest. */
    void limitSilence(long nanos, long now) {
        longestSilence = nanos;
        lastActivity = now;
    }

    long heldNanos() {
        return held;
    }

    static LocalReply missed(RequestPhase phase) {
        return phase == RequestPhase.HELD || phase == RequestPhase.CONNECTING
                ? Outcome.HOLD_TIMEOUT.because("no instance of the app took the request in time")
                : Outcome.TIMEOUT.because("the app did not answer in time");
    }

    /** The deadline, or sooner for the waiting page, which is only for an app with no instance in rotation. */
    long next(RequestPhase phase, RevisionQueue queue, RequestHead request) {
        RequestLimits limits = queue.limits();
        long due = due(phase, limits);
        boolean page = phase == RequestPhase.HELD
                && limits.waitingPage() < due - arrived
                && WaitingPage.appliesTo(request)
                && !queue.isServing();
        return page ? arrived + limits.waitingPage() : due;
    }

    long due(RequestPhase phase, RequestLimits limits) {
        return due(phase, limits, limits.idleTimeout());
    }

    long due(RequestPhase phase, RequestLimits limits, long idleTimeout) {
        long sinceArrival;
        if (phase == RequestPhase.RESPONDING || phase == RequestPhase.UPLOADING) {
            sinceArrival = lastActivity - arrived + Math.min(idleTimeout, longestSilence);
        } else if (limits.holdTimeout() == RequestLimits.NEVER) {
            sinceArrival = limits.timeout();
        } else if (phase == RequestPhase.HELD) {
            sinceArrival = limits.holdTimeout();
        } else {
            sinceArrival = held + limits.timeout();
        }
        return arrived + Math.min(sinceArrival, limits.maxDuration());
    }
}
