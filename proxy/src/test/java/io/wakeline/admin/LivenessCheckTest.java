package io.wakeline.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import io.wakeline.net.SocketBudget;
import io.wakeline.net.fastpath.Transport;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;

class LivenessCheckTest implements Scheduler {
    private final Deque<Runnable> checks = new ArrayDeque<>();
    private final LivenessCheck liveness = new LivenessCheck(this);

    @Test
    void aThreadIsStuckAfterTenChecksUnansweredAndWellOnceItAnswers() {
        Deque<Runnable> waiting = new ArrayDeque<>();
        liveness.watch("the idle one", Runnable::run);
        liveness.watch("the busy one", waiting::add);

        check(10);
        assertThat(liveness.healthy()).isTrue();
        check(1);
        assertThat(liveness.faults()).containsExactly("the busy one has made no progress for 10 s");
        check(100);
        assertThat(waiting).hasSize(1);

        waiting.remove().run();
        check(1);
        assertThat(liveness.healthy()).isTrue();
    }

    @Test
    void anEventLoopThatHasEndedIsAFault() {
        EventLoop loop;
        try (Transport transport = new Transport(1, SocketBudget.ofThisProcess(false))) {
            loop = transport.loops().get(0);
        }
        LivenessCheck.Target part = liveness.watch("an event loop", loop);

        check(11);

        assertThat(part.stuck()).isTrue();
        assertThat(liveness.healthy()).isFalse();
    }

    private void check(int times) {
        for (int i = 0; i < times; i++) {
            checks.remove().run();
        }
    }

    @Override
    public void after(Duration delay, Runnable task) {
        checks.add(task);
    }

    @Override
    public void execute(Runnable task) {
        checks.add(task);
    }
}
