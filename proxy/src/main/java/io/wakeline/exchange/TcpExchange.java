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
import io.wakeline.hold.TrafficSplit;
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
        this.deadlines = new Deadlines(loopContext.clock().nanos());
        this.timer = loopContext.newTimer();
        this.timings = loopContext.timings(client);
        this.entry = new QueueEntry(this, true, HELD_BYTES, 0).onSpareSocket(client.hasSpareSocket());
    }

    public void start() {
        enqueue(null, deadlines.arrived);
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

    /** Offers it to its app, or to the revision that stands in for a {@code failing} one. */
    private void enqueue(@Nullable RevisionQueue failing, long now) {
        TrafficSplit split = loopContext.routes().get().find(route.app());
        RevisionQueue chosen =
                split == null ? null : failing == null ? split.pick(null) : split.fallbackFor(failing, now);
        if (split == null || chosen == null) {
            fail(failing == null ? NO_APP : LocalReply.rejecting(AdmissionResult.FAILING));
            return;
        }
        queue = chosen;
        entry.route(split, null, false);
        AdmissionResult admission = chosen.enqueue(entry, now);
        // The revision or its traffic can go between the lookup and its queue.
        if (admission == AdmissionResult.REMOVED && loopContext.routes().get().find(route.app()) == split) {
            fail(NO_APP);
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
            case REMOVED -> enqueue(null, now);
            case FAILING -> enqueue(queue(), now);
            default -> fail(LocalReply.rejecting(admission));
        }
    }

    private void connect(long now) {
        enterPhase(RequestPhase.CONNECTING, now);
        TrackedInstance target = entry.instance().forPort(route);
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
        sidePortClosed = entry.instance().forPort(route) != entry.instance();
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
        if (due - loopContext.clock().nanos() > 0) {
            timer.set(due, this);
        } else if (phase != RequestPhase.RESPONDING) {
            fail(Outcome.HOLD_TIMEOUT.because(
                    sidePortClosed
                            ? "the app does not accept connections on its port " + route.port()
                            : "no instance of the app took it in time"));
        } else if (due == deadlines.arrived + queue().limits().maxDuration()) {
            fail(Outcome.STREAM_CUT.because("it has lasted for max-duration"));
        } else if (longestIdleness == RequestLimits.NEVER) {
            fail(Outcome.STREAM_CUT.because("it was silent for idle-timeout"));
        } else {
            fail(Outcome.STREAM_CUT.because("it was silent, and the proxy is stopping"));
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
        if (cancelDial != null) {
            cancelDial.run();
        }
        sent.discard();
        loopContext.relays().closed(this);
        if (queue != null) {
            queue.remove(entry, now);
        }
        loopContext.recorder().record(queue, outcome, 0, now - deadlines.arrived, deadlines.heldNanos());
        timings.ended(queue, outcome, 0, false, deadlines.heldNanos());
        client.cut();
    }

    private RevisionQueue queue() {
        return Objects.requireNonNull(queue);
    }
}
