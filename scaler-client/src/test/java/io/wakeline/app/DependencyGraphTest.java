package io.wakeline.app;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DependencyGraphTest {
    private static Revision app(String name, String... needs) {
        return new Revision(RevisionId.of("shop", name, name), Settings.DEFAULTS.with(Keys.NEEDS, List.of(needs)));
    }

    private static List<String> of(DependencyGraph needs, String name) {
        return needs.of(RevisionId.of("shop", name, name)).stream()
                .map(AppId::name)
                .toList();
    }

    @Test
    void twoWaysToOneAppAreNoCycle() {
        DependencyGraph needs = new DependencyGraph(List.of(app("web", "api", "db"), app("api", "db"), app("db")));

        assertThat(needs.problems()).isEmpty();
        assertThat(of(needs, "web")).containsExactly("api", "db");
    }

    @Test
    void onlyTheNeedsThatFormACycleAreLeftOut() {
        DependencyGraph needs = new DependencyGraph(
                List.of(app("web", "a"), app("a", "b", "db"), app("b", "a"), app("db"), app("self", "self")));

        assertThat(Stream.of("web", "a", "b", "self").map(name -> of(needs, name)))
                .containsExactly(List.of("a"), List.of("db"), List.of(), List.of());
        assertThat(needs.problems())
                .extracting(Problem::message)
                .containsExactly(
                        "needs: a -> b -> a is a cycle, so it starts without waiting for b",
                        "needs: b -> a -> b is a cycle, so it starts without waiting for a",
                        "needs: self -> self is a cycle, so it starts without waiting for self");
    }

    @Test
    void anAppOfAnotherNamespaceIsMissing() {
        DependencyGraph needs = new DependencyGraph(
                List.of(app("web", "db"), new Revision(RevisionId.of("bank", "db", "db"), Settings.DEFAULTS)));

        assertThat(of(needs, "web")).isEmpty();
        assertThat(needs.problems()).singleElement().asString().contains("shop/web", "there is no app 'db'");
    }

    @Test
    void aVeryLongChainIsNoTrouble() {
        List<Revision> chain = IntStream.range(0, 20_000)
                .mapToObj(i -> i == 0 ? app("a0") : app("a" + i, "a" + (i - 1)))
                .toList();

        assertThat(new DependencyGraph(chain).problems()).isEmpty();
    }

    /** The time limit only ends a search that would take many minutes. */
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void norIsAVeryLongCycle() {
        List<Revision> ring = IntStream.range(0, 40_000)
                .mapToObj(i -> app("a" + i, "a" + (i + 1) % 40_000))
                .toList();

        List<Problem> problems = new DependencyGraph(ring).problems();

        assertThat(problems.size()).isEqualTo(40_000);
        assertThat(problems.get(0).message()).startsWith("needs: a0 -> a1 -> ... -> a0 is a cycle");
    }
}
