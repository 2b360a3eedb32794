package io.wakeline.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

class WriteBufferBudgetTest {
    private static final int MIB = 1 << 20;

    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private final List<WriteBufferBudget> loops =
            WriteBufferBudget.sharing(16 * MIB, List.<Executor>of(tasks::add, tasks::add));
    private final List<String> cut = new ArrayList<>();

    @Test
    void theClientWithMostWaitingLosesWhatHasNotMovedForLongest() {
        Object greedy = new Object();
        waiting(0, "paused video", new Object(), 2);
        WriteBufferBudget.Account moving = waiting(0, "moving", greedy, 5);
        waiting(0, "stalled", greedy, 4);
        moving.remove(MIB);
        waiting(0, "fresh", greedy, 4);
        assertThat(cut).isEmpty();

        waiting(0, "newest", greedy, 4);

        assertThat(cut).containsExactly("stalled");
    }

    @Test
    void oneLoopMayUseAllUntilAnotherNeedsItsShare() {
        waiting(0, "large", new Object(), 15);
        assertThat(cut).isEmpty();

        waiting(1, "small", new Object(), 2);

        assertThat(cut).containsExactly("large");
    }

    @Test
    void writesThatFailAfterACutAreNotCountedTwice() {
        waiting(0, "first", new Object(), 17).remove(17 * MIB);
        assertThat(loops.get(1).underPressure()).isFalse();

        waiting(0, "second", new Object(), 17);

        assertThat(cut).containsExactly("first", "second");
    }

    @Test
    void theLoopsShareWhatCanBeBorrowed() {
        assertThat(loops.get(0).borrow(4 * MIB)).isTrue();
        assertThat(loops.get(1).borrow(1)).isFalse();
        loops.get(0).repay(1);
        assertThat(loops.get(1).borrow(1)).isTrue();
    }

    private WriteBufferBudget.Account waiting(int loop, String name, Object client, int mebibytes) {
        WriteBufferBudget.Account queue =
                loops.get(loop).account(() -> cut.add(name)).ownedBy(client);
        queue.add(mebibytes * MIB);
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        return queue;
    }
}
