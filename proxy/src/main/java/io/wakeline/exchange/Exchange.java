package io.wakeline.exchange;

import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.wakeline.exchange.head.ForwardingHeaderFilter;
import io.wakeline.exchange.head.Navigation;
import io.wakeline.exchange.head.OutboundHead;
import io.wakeline.exchange.head.RequestHead;
import io.wakeline.exchange.head.ResponseHeadRewriter;
import io.wakeline.exchange.reply.GrpcSupport;
import io.wakeline.exchange.reply.LocalReply;
import io.wakeline.exchange.reply.Outcome;
import io.wakeline.exchange.reply.WaitingPage;
import io.wakeline.exchange.side.ClientSide;
import io.wakeline.exchange.side.UpstreamSide;
import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.hold.StartProgress;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One request, from its arrival to its one outcome. {@link RequestPhase} has the diagram.
 *
 * <p>Everything runs on the client's event loop; the queue's admission result is posted there. Every way out leads
 * through {@link #end}, which acts once, so whichever of a deadline, a grant or a closed socket comes first wins.
 */
public final class Exchange implements QueueEntry.Request, OpenTunnels.Tunnel, Runnable {
    private final LoopContext loopContext;
    private final ClientSide client;
    private final RequestHead request;
    private final OutboundHead outbound;
    private final @Nullable GrpcSupport grpc;
    private final Destination destination;
    private final Deadlines deadlines;
    private final RequestBodyBuffer body;
    private final RetryPolicy retries = new RetryPolicy();
    private final QueueEntry entry;
    private RequestPhase phase = RequestPhase.NEW;

    private @Nullable RevisionQueue queue;
    private @Nullable UpstreamAttempt attempt;
    private RequestTimings timings = RequestTimings.NONE;
    private boolean bodyBegan;
    private boolean requestEnded;

    private int status;

    public Exchange(LoopContext loopContext, ClientSide client, RequestHead request) {
        this.loopContext = loopContext;
        this.client = client;
        this.request = request;
        boolean ownsSocket = client.ownsSocket();
        this.outbound = new OutboundHead(request, client.origin(), !ownsSocket);
        this.destination = new Destination(loopContext.routes(), outbound, client);
        this.body = new RequestBodyBuffer(request.length());
        this.grpc = GrpcSupport.of(request);
        this.deadlines = new Deadlines(loopContext.clock().nanos());
        this.entry = new QueueEntry(this, ownsSocket, request.heldBytes(ownsSocket), request.headBytes())
                .onSpareSocket(client.hasSpareSocket());
    }

    public boolean held() {
        return phase == RequestPhase.HELD;
    }

    public void start() {
        destination.find(deadlines.arrived);
        timings = loopContext.timings(outbound);
        enqueue(destination.pick(deadlines.arrived), deadlines.arrived);
    }

    /** Takes over a piece of the request's body. */
    public void content(HttpContent content) {
        bodyBegan = true;
        requestEnded = content instanceof LastHttpContent;
        if (content instanceof LastHttpContent last && !client.origin().trusted()) {
            ForwardingHeaderFilter.removeFrom(last.trailingHeaders());
        }
        UpstreamSide upstream = upstream();
        if (phase == RequestPhase.ENDED) {
            content.release();
        } else if (upstream == null) {
            keep(content);
        } else {
            body.copyForReplay(content, upstream);
            upstream.send(content);
            if (requestEnded && phase == RequestPhase.UPLOADING) {
                upstream.flush();
                end(Outcome.SERVED, null);
            } else if (!requestEnded && !upstream.writable()) {
                client.reading(false);
            }
        }
    }

    private void keep(HttpContent content) {
        body.keep(content);
        if (bodyFits(held())) {
            client.reading(!body.full());
            if (attempt != null && !body.awaited()) {
                attempt.endBodyWait();
            }
        }
    }

    /** If not, the exchange has ended. */
    private boolean bodyFits(boolean held) {
        boolean fits = body.charge(queue(), entry, held);
        if (!fits) {
            fail(LocalReply.rejecting(AdmissionResult.OVER_BUDGET, request));
        }
        return fits;
    }

    /** The client has sent no more for now. */
    public void readComplete() {
        UpstreamSide upstream = upstream();
        if (upstream != null) {
            active();
            upstream.flush();
        }
    }

    public void clientWritable() {
        UpstreamSide upstream = upstream();
        if (upstream != null) {
            active();
            upstream.reading(true);
        }
    }

    public void clientLeft() {
        end(phase == RequestPhase.UPLOADING ? Outcome.SERVED : Outcome.CLIENT_LEFT, null);
    }

    /** Ends with this answer, or with a cut if another response has begun. */
    public void fail(LocalReply reply) {
        long elapsed = loopContext.clock().nanos() - deadlines.arrived;
        if (phase == RequestPhase.UPLOADING) {
            end(Outcome.SERVED, null);
        } else if (phase == RequestPhase.RESPONDING) {
            end(Outcome.STREAM_CUT, () -> client.cut(grpc == null ? null : grpc.status(reply, elapsed)));
        } else if (phase != RequestPhase.ENDED) {
            status = reply.status();
            end(
                    reply.outcome(),
                    grpc == null
                            ? () -> reply.sendTo(client, Navigation.of(request))
                            : () -> grpc.send(reply, elapsed, client));
        }
    }

    private void enqueue(@Nullable RevisionQueue chosen, long now) {
        queue = chosen;
        AdmissionResult admission = queue == null ? AdmissionResult.REMOVED : destination.enqueue(queue, entry, now);
        // The revision or its traffic can go between the lookup and its queue.
        if (admission == AdmissionResult.REMOVED && queue != null && destination.find(now)) {
            enqueue(destination.pick(now), now);
        } else {
            actOn(admission, now);
        }
    }

    @Override
    public void onAdmission(AdmissionResult admission) {
        loopContext.loop().execute(() -> {
            if (phase != RequestPhase.HELD) {
                return;
            }
            long now = loopContext.clock().nanos();
            if (admission != AdmissionResult.GRANTED) {
                destination.find(now); // It may have changed during the wait.
            }
            if (admission == AdmissionResult.REMOVED) {
                enqueue(destination.pick(now), now);
            } else {
                actOn(admission, now);
            }
            readComplete();
        });
    }

    @Override
    public String describe() {
        return request.describe(outbound.client());
    }

    private void actOn(AdmissionResult admission, long now) {
        RevisionQueue standIn = admission == AdmissionResult.FAILING ? destination.standInFor(queue(), now) : null;
        if (standIn != null) {
            enqueue(standIn, now);
        } else if (admission == AdmissionResult.HELD) {
            enterPhase(RequestPhase.HELD, now);
        } else if (admission == AdmissionResult.GRANTED) {
            enterPhase(RequestPhase.CONNECTING, now);
            attempt = new UpstreamAttempt(this, client, loopContext, destination, queue(), entry.instance());
            attempt.start(retries.repeating(), grpc == null && outbound.lacksLength() && body.awaited());
        } else if (admission == AdmissionResult.IGNORED && queue().isDown()) {
            fail(LocalReply.DOWN);
        } else if (admission == AdmissionResult.FAILING && destination.hasFallback(queue(), entry)) {
            fallBack(LocalReply.rejecting(admission, request), now);
        } else {
            LocalReply reply = LocalReply.rejecting(admission, request);
            fail(admission == AdmissionResult.REMOVED ? destination.noRoute(reply) : reply);
        }
    }

    private void fallBack(LocalReply avoided, long now) {
        abandonAttempt();
        queue().remove(entry, now);
        deadlines.restart(phase, now);
        destination.useFallback(queue(), avoided, now);
        enqueue(destination.pick(now), now);
        if (held()) {
            bodyFits(true);
        }
        readComplete();
    }

    void noSuchPort() {
        instanceFailed(LocalReply.NO_SUCH_PORT, LocalReply.NO_SUCH_PORT.detail());
    }

    void connected(UpstreamSide upstream) {
        setPhase(RequestPhase.SENT); // The deadline of CONNECTING stands.
        if (grpc != null) {
            grpc.held(deadlines.heldNanos(), outbound);
        }
        if (outbound.lacksLength()) {
            outbound.length(body.length());
        }
        outbound.strip(destination.prefixToStrip(queue()));
        upstream.start(outbound);
        body.sendTo(upstream);
        body.refund(queue(), entry);
        client.reading(requestEnded || upstream.writable());
        if (attempt != null && request.expectsContinue()) {
            attempt.sendContinueLater(() -> phase == RequestPhase.SENT && !bodyBegan);
        }
    }

    void notConnected(boolean instanceAtFault) {
        if (destination.isMainPortOf(entry.instance())) {
            requeue(instanceAtFault);
        } else if (attempt != null) {
            attempt.retryLater(() -> requeue(false));
        }
    }

    void responseBegan(HttpResponse head) {
        status = head.status().code();
        body.discard();
        enterPhase(RequestPhase.RESPONDING, loopContext.clock().nanos());
        if (entry.ignored()) {
            queue().excludeFromDrain(entry, loopContext.clock().nanos());
        }
        if (status == 101) {
            requestEnded = false; // A tunnel's two directions are the two bodies.
            loopContext.tunnels().opened(this);
        }
        ResponseHeadRewriter.apply(head, deadlines.heldNanos());
        destination.setCookies(queue(), entry.instance(), head.headers());
        client.respond(head);
    }

    @Override
    public void limitSilence(long nanos) {
        deadlines.limitSilence(nanos, loopContext.clock().nanos());
        client.timer().set(deadlines.next(phase, queue(), request), this);
    }

    void responseEnded(boolean upstreamReadsOn, boolean challenged) {
        // An app may accept an upload before it has all of it. One that refuses it wants no more (RFC 9112, 9.5).
        // An NTLM handshake goes on only on this connection, and so behind this body.
        if (!requestEnded && upstreamReadsOn && (status < 300 || challenged)) {
            phase = RequestPhase.UPLOADING;
        } else {
            end(Outcome.SERVED, null);
        }
    }

    void upstreamFailed(boolean answered, String cause) {
        if (phase == RequestPhase.SENT && !answered && retries.afterFailure(request)) {
            requeue(false);
        } else {
            instanceFailed(LocalReply.BAD_RESPONSE, cause);
        }
    }

    private void instanceFailed(LocalReply reply, String cause) {
        if (phase != RequestPhase.UPLOADING && phase != RequestPhase.ENDED) {
            String result = phase == RequestPhase.RESPONDING ? "cut the answer to " : "502 for ";
            Supplier<String> failed = () ->
                    result + describe() + " at instance " + entry.instance().id();
            loopContext.failures().failed(queue().id(), cause, failed);
        }
        fail(reply);
    }

    void upstreamRefused() {
        if (retries.afterRefusal(body)) {
            requeue(false);
        } else {
            upstreamFailed(true, "the app refused the stream, and it could not be sent again");
        }
    }

    void active() {
        if (phase == RequestPhase.RESPONDING || phase == RequestPhase.UPLOADING) {
            deadlines.active(loopContext.clock().nanos());
        }
    }

    private void requeue(boolean unreachable) {
        long now = loopContext.clock().nanos();
        abandonAttempt();
        enterPhase(RequestPhase.HELD, now);
        queue().requeue(entry, unreachable, now);
        bodyFits(true);
    }

    private void enterPhase(RequestPhase next, long now) {
        deadlines.phaseEnded(phase, now);
        setPhase(next);
        client.timer().set(deadlines.next(phase, queue(), request), this);
    }

    private void setPhase(RequestPhase next) {
        timings.phaseChanged(phase, next, entry);
        phase = next;
    }

    /** The deadline timer fires. */
    @Override
    public void run() {
        if (phase == RequestPhase.ENDED) {
            return;
        }
        long next = deadlines.next(phase, queue(), request);
        long now = loopContext.clock().nanos();
        if (next - now > 0) {
            client.timer().set(next, this);
        } else if (next != deadlines.due(phase, queue().limits())) {
            showStart(now);
        } else {
            timedOut(Deadlines.missed(phase), now);
        }
    }

    /**
     * Each reload of the waiting page is a new request, so for those it is the start as a whole that runs out of time. With
     * no start under way, or an overdue one, any other navigation is held like a request that gets no page.
     */
    private void showStart(long now) {
        StartProgress progress = queue().startProgress(now).orElse(null);
        long left = progress == null ? 0 : deadlines.holdLimit(queue().limits()) - progress.elapsed();
        long due = deadlines.due(phase, queue().limits());
        if (due - now <= 0 || (progress != null && left <= 0 && WaitingPage.isReload(request))) {
            timedOut(Deadlines.missed(phase), now);
            return;
        }
        if (progress == null || left <= 0) {
            client.timer().set(now + Math.min(due - now, WaitingPage.RELOAD_HELD_NANOS), this);
            return;
        }
        if (entry.counted()) {
            WakePlaceholder.enqueue(loopContext, queue(), now + left + WaitingPage.LONGEST_ABSENCE_NANOS);
        }
        fail(WaitingPage.showing(progress, queue().workload(), loopContext.templates()));
    }

    private void timedOut(LocalReply reply, long now) {
        if (reply.outcome() != Outcome.HOLD_TIMEOUT || !destination.hasFallback(queue(), entry)) {
            fail(reply);
        } else if (WakePlaceholder.replace(loopContext, queue(), entry, phase, now)) {
            fallBack(reply, now);
        }
    }

    private void end(Outcome outcome, @Nullable Runnable respond) {
        if (phase == RequestPhase.ENDED) {
            return;
        }
        long now = loopContext.clock().nanos();
        deadlines.phaseEnded(phase, now);
        setPhase(RequestPhase.ENDED);
        abandonAttempt();
        body.discard();
        if (status == 101) {
            loopContext.tunnels().closed(this);
        }
        if (queue != null) {
            queue.remove(entry, now);
        }
        loopContext.recorder().record(queue, outcome, status, now - deadlines.arrived, deadlines.heldNanos());
        timings.ended(queue, outcome, status, entry.ignored(), deadlines.heldNanos());
        if (respond != null) {
            respond.run();
        }
        client.ended();
    }

    private void abandonAttempt() {
        if (attempt != null) {
            attempt.abandon();
            attempt = null;
        }
    }

    private @Nullable UpstreamSide upstream() {
        return attempt == null ? null : attempt.upstream();
    }

    private RevisionQueue queue() {
        return Objects.requireNonNull(queue);
    }
}
