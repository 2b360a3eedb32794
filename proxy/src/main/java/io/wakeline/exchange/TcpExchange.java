package io.wakeline.exchange;

import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.wakeline.app.PortRoute;
import io.wakeline.app.RevisionId;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.exchange.side.DeadlineTimer;
import io.wakeline.exchange.side.TcpClientSide;
import io.wakeline.exchange.side.UpstreamDialer;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RequestLimits;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.TrackedInstance;
import java.util.Objects;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One TCP connection, from its arrival to its one outcome. It is held and counted as a request is, and is {@code
 * RESPONDING} from the moment that it has an instance. No byte leaves before that, and none is sent again after it.
 *
 * <p>Everything runs on the client's event loop. Every way out leads through {@link #end}, which acts once.
 */
public final class TcpExchange
        implements QueueEntry.Request, UpstreamDialer.SocketListener, OpenTunnels.Tunnel, Runnable {
    /** Its memory while held, apart from what it has sent. */
    private static final int HELD_BYTES = 3072;

    /** A side port that is closed must not take the instance away from those who use its main one. */
    private static final long SIDE_PORT_RETRY_MILLIS = 50;

    private static final LocalReply NO_APP = Outcome.NO_ROUTE.because("its port leads to no app");

    private final LoopContext loopContext;
    private final TcpClientSide client;
    private final PortRoute route;
    private final QueueSelector selector;
    private final Deadlines deadlines;
    private final DeadlineTimer timer;
    private final RequestTimings timings;
    private final RequestBodyBuffer sent = new RequestBodyBuffer(RequestHead.UNKNOWN_LENGTH);
    private final QueueEntry entry;
    private RequestPhase phase = RequestPhase.NEW;
    private @Nullable RevisionQueue queue;
    private @Nullable Runnable cancelDial;
    private boolean sidePortClosed;
    private long longestIdleness = RequestLimits.NEVER;

    public TcpExchange(LoopContext loopContext, TcpClientSide client, PortRoute route) {
        this.loopContext = loopContext;
        this.client = client;
        this.route = route;
        this.selector = new QueueSelector(loopContext.routes(), client.origin().peer(), route);
        this.deadlines = new Deadlines(loopContext.clock().nanos());
        this.timer = loopContext.newTimer();
        this.timings = loopContext.timings(client);
        this.entry = new QueueEntry(this, true, HELD_BYTES, 0).onSpareSocket(client.hasSpareSocket());
    }

    public void start() {
        selector.find(deadlines.arrived);
        enqueue(selector.pick(deadlines.arrived), deadlines.arrived);
    }

    /** Takes over bytes for which there is no instance yet. */
    public void received(ByteBuf bytes) {
        if (phase == RequestPhase.ENDED) {
            bytes.release();
            return;
        }
        sent.keep(new DefaultHttpContent(bytes));
        if (!sent.charge(queue(), entry, true)) {
            fail(LocalReply.rejecting(AdmissionResult.OVER_BUDGET));
        } else if (sent.full()) {
            client.pause();
        }
    }

    private void enqueue(@Nullable RevisionQueue chosen, long now) {
        if (chosen == null) {
            fail(selector.noRoute(NO_APP));
            return;
        }
        queue = chosen;
        AdmissionResult admission = selector.enqueue(chosen, entry, now);
        // The revision or its traffic can go between the lookup and its queue.
        if (admission == AdmissionResult.REMOVED) {
            enqueue(selector.find(now) ? selector.pick(now) : null, now);
        } else {
            actOn(admission, now);
        }
    }

    @Override
    public void onAdmission(AdmissionResult admission) {
        loopContext.loop().execute(() -> {
            if (phase == RequestPhase.HELD) {
                actOn(admission, loopContext.clock().nanos());
            }
        });
    }

    @Override
    public String describe() {
        return "TCP connection from " + client.origin().address();
    }

    private void actOn(AdmissionResult admission, long now) {
        switch (admission) {
            case HELD -> enterPhase(RequestPhase.HELD, now);
            case GRANTED -> connect(now);
            case REMOVED -> {
                selector.find(now);
                enqueue(selector.pick(now), now);
            }
            case FAILING -> leaveFailing(LocalReply.rejecting(admission), now);
            default -> fail(LocalReply.rejecting(admission));
        }
    }

    private void leaveFailing(LocalReply reply, long now) {
        selector.find(now);
        RevisionQueue standIn = selector.standInFor(queue(), now);
        if (standIn != null) {
            enqueue(standIn, now);
        } else if (selector.hasFallback(queue(), entry)) {
            fallBack(reply, now);
        } else {
            fail(reply);
        }
    }

    private void fallBack(LocalReply avoided, long now) {
        stopDialing();
        sidePortClosed = false;
        queue().remove(entry, now);
        deadlines.restart(phase, now);
        selector.useFallback(queue(), avoided, now);
        enqueue(selector.pick(now), now);
    }

    private void connect(long now) {
        enterPhase(RequestPhase.CONNECTING, now);
        TrackedInstance target = selector.target(entry.instance());
        if (target == null) {
            fail(LocalReply.NO_SUCH_PORT);
        } else {
            loopContext.dialer().connect(target, this);
        }
    }

    @Override
    public void connecting(Runnable cancel) {
        cancelDial = cancel;
    }

    @Override
    public void notConnected(boolean instanceAtFault) {
        if (phase != RequestPhase.CONNECTING) {
            return;
        }
        sidePortClosed = !selector.isMainPortOf(entry.instance());
        if (!sidePortClosed) {
            requeue(instanceAtFault);
        } else {
            Future<?> pause = loopContext.after(SIDE_PORT_RETRY_MILLIS, () -> requeue(false));
            cancelDial = () -> pause.cancel(false);
        }
    }

    private void requeue(boolean unreachable) {
        long now = loopContext.clock().nanos();
        enterPhase(RequestPhase.HELD, now);
        queue().requeue(entry, unreachable, now);
    }

    @Override
    public void connected(DuplexChannel instance) {
        cancelDial = null;
        enterPhase(RequestPhase.RESPONDING, loopContext.clock().nanos());
        loopContext.relays().opened(this);
        sent.refund(queue(), entry);
        client.relayTo(instance, sent.take());
    }

    public void active() {
        deadlines.active(loopContext.clock().nanos());
        if (longestIdleness != RequestLimits.NEVER && phase != RequestPhase.ENDED) {
            timer.set(due(), this); // An answer brings the deadline nearer.
        }
    }

    /** It does not apply while the client waits for an answer, such as that to a long query. */
    @Override
    public void limitSilence(long nanos) {
        longestIdleness = nanos;
        active();
    }

    private long due() {
        RequestLimits limits = queue().limits();
        long idle = client.spokeLast() ? limits.tcpIdleTimeout() : Math.min(limits.tcpIdleTimeout(), longestIdleness);
        return deadlines.due(phase, limits, idle);
    }

    /** The deadline timer fires. */
    @Override
    public void run() {
        long due = due();
        long now = loopContext.clock().nanos();
        if (due - now > 0) {
            timer.set(due, this);
        } else if (phase != RequestPhase.RESPONDING) {
            holdTimedOut(now);
        } else if (due == deadlines.endOfMaxDuration(queue().limits())) {
            fail(Outcome.STREAM_CUT.because("it has lasted for max-duration"));
        } else if (longestIdleness == RequestLimits.NEVER) {
            fail(Outcome.STREAM_CUT.because("it was silent for idle-timeout"));
        } else {
            fail(Outcome.STREAM_CUT.because("it was silent, and the proxy is stopping"));
        }
    }

    private void holdTimedOut(long now) {
        LocalReply reply = Outcome.HOLD_TIMEOUT.because(
                sidePortClosed
                        ? "the app does not accept connections on its port " + route.port()
                        : "no instance of the app took it in time");
        if (!selector.hasFallback(queue(), entry)) {
            fail(reply);
        } else if (WakePlaceholder.replace(loopContext, queue(), entry, phase, now)) {
            fallBack(reply, now);
        }
    }

    public void completed() {
        end(Outcome.SERVED);
    }

    public void clientLeft() {
        end(Outcome.CLIENT_LEFT);
    }

    /** It is not logged: the client gets the reset, and many servers end a connection that way. */
    public void resetByInstance() {
        end(Outcome.STREAM_CUT);
    }

    /** Closes the connection. There is no way to tell the client why, so the log does. */
    public void fail(LocalReply why) {
        if (phase != RequestPhase.ENDED) {
            Outcome outcome = phase == RequestPhase.RESPONDING ? Outcome.STREAM_CUT : why.outcome();
            RevisionId id =
                    queue == null ? new RevisionId(route.app(), route.app().name()) : queue.id();
            loopContext.failures().failed(id, outcome.label() + ": " + why.detail(), () -> "closed a " + describe());
            end(outcome);
        }
    }

    private void enterPhase(RequestPhase next, long now) {
        deadlines.phaseEnded(phase, now);
        timings.phaseChanged(phase, next, entry);
        phase = next;
        client.held(next == RequestPhase.HELD);
        if (next == RequestPhase.ENDED) {
            timer.cancel();
        } else {
            timer.set(due(), this);
        }
    }

    private void end(Outcome outcome) {
        if (phase == RequestPhase.ENDED) {
            return;
        }
        long now = loopContext.clock().nanos();
        enterPhase(RequestPhase.ENDED, now);
        stopDialing();
        sent.discard();
        loopContext.relays().closed(this);
        if (queue != null) {
            queue.remove(entry, now);
        }
        loopContext.recorder().record(queue, outcome, 0, now - deadlines.arrived, deadlines.heldNanos());
        timings.ended(queue, outcome, 0, false, deadlines.heldNanos());
        client.cut();
    }

    private void stopDialing() {
        Runnable cancel = cancelDial;
        cancelDial = null;
        if (cancel != null) {
            cancel.run();
        }
    }

    private RevisionQueue queue() {
        return Objects.requireNonNull(queue);
    }
}
