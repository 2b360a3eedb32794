package io.wakeline.simulation;

import io.wakeline.hold.AdmissionResult;
import io.wakeline.hold.QueueEntry;
import io.wakeline.hold.RevisionQueue;
import java.util.Objects;

/** A connection from one member to another. No count may include it, so the checkers are not told of it. */
final class MemberCall implements QueueEntry.Request {
    private final QueueEntry entry = new QueueEntry(this, true, 1000, 0);
    boolean granted;
    boolean dropped;

    /** It is made only if the interceptor knows the caller's address. */
    MemberCall(SimulatedInterceptor node, FakeDeployment from, FakeDeployment to, boolean toEntry, long span) {
        node.loop.execute(() -> {
            RevisionQueue caller = node.queueChecker(from).queue();
            RevisionQueue queue = node.queueChecker(to).queue();
            if (!caller.workload().instances().isEmpty()) {
                entry.from(
                        Objects.requireNonNull(from.environment).addressOf(from),
                        FakeEnvironment.route(to, toEntry),
                        false);
                onAdmission(queue.enqueue(entry, node.loop.nanos()));
                node.loop.after(span, () -> queue.remove(entry, node.loop.nanos()));
            }
        });
    }

    @Override
    public void onAdmission(AdmissionResult admission) {
        granted |= admission == AdmissionResult.GRANTED;
        dropped |= admission == AdmissionResult.CALLER_GONE;
    }
}
