package io.wakeline.scaler.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.decide.RolloutRole;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each row is a story, with steps between semicolons, and the roles at its end, oldest revision first.
 *
 * <ul>
 *   <li>{@code add v2 weight=10}, {@code set v2 weight=0}, {@code delete v2}, and {@code edit v2} for a new template
 *   <li>{@code v2 ready}: it has enough ready instances; {@code v2 misses}: its progress deadline passes
 *   <li>{@code forget}: the stored state is lost; steps joined by an ampersand are seen at once
 * </ul>
 *
 * A role is followed by the revision's weight, if it has traffic.
 */
class RevisionRolesTest {
    private final Map<String, Workload> revisions = new LinkedHashMap<>();
    private RolloutState state = RolloutState.UNKNOWN;
    private int made;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a sole revision serves, asleep or not         | add v1                                              | v1 serving 1
            a sole revision is never given up             | add v1; v1 misses                                   | v1 serving 1
            a new one proves itself first                 | add v1; add v2                                      | v1 serving 1, v2 proving
            and takes all once it is ready                | add v1; add v2; v2 ready                            | v1 retired, v2 serving 1
            one that misses its deadline gets nothing     | add v1; add v2; v2 misses                           | v1 serving 1, v2 failed
            until it is edited                            | add v1; add v2; v2 misses; edit v2                  | v1 serving 1, v2 proving
            or made anew                                  | add v1; add v2; v2 misses; delete v2; add v2        | v1 serving 1, v2 proving
            a third overtakes a second                    | add v1; add v2; add v3                              | v1 serving 1, v2 retired, v3 proving
            which gets its turn if the third fails        | add v1; add v2; add v3; v3 misses                   | v1 serving 1, v2 proving, v3 failed
            editing a replaced one does not wake it       | add v1; add v2; v2 ready; edit v1                   | v1 retired, v2 serving 1
            deleting falls back to the last good one      | add v1; add v2; v2 misses; add v3; v3 ready; delete v3 | v1 serving 1, v2 failed
            a proven one is not replaced by an older one  | add v1; add v2; v2 ready; v2 misses                 | v1 retired, v2 serving 1
            of two that come at once the newer goes first | add v1 & add v2                                     | v1 standby, v2 proving 1
            and the older takes over if it fails          | add v1 & add v2; v2 misses                          | v1 serving 1, v2 failed
            lost state follows what is running            | add v1; v1 ready; add v2; forget                    | v1 serving 1, v2 proving
            weights split at once                         | add v1 weight=90; add v2 weight=10                  | v1 serving 90, v2 serving 10
            a missing weight is none                      | add v1 weight=1; add v2                             | v1 serving 1, v2 retired
            weights that are all 0 are no weights         | add v1 weight=0; add v2 weight=0; v2 ready          | v1 retired, v2 serving 1
            a weight overrules a failure                  | add v1; add v2; v2 misses; set v2 weight=5          | v1 retired, v2 serving 5
            without weights again the newest proves itself | add v1 weight=1; add v2; set v1 weight=0           | v1 serving 1, v2 proving
            a canary that never started is not the heir   | add v1 weight=9; add v2 weight=1; v1 ready; v1 sleeps; set v1 weight=0 & set v2 weight=0 | v1 serving 1, v2 proving
            nor is it fallen back on                      | add v1; add v2 weight=1; add v3 weight=1; set v2 weight=0; delete v3 | v1 serving 1, v2 proving
            a preview host keeps one within reach         | add v1 weight=1; add v2 preview-hosts=next.test     | v1 serving 1, v2 preview
            recreate hands the traffic over first         | add v1; add v2 rollout=recreate                     | v1 standby, v2 proving 1
            and hands it back if the new one fails        | add v1; add v2 rollout=recreate; v2 misses          | v1 serving 1, v2 failed
            """)
    void endsWithTheseRoles(String name, String story, String roles) {
        for (String step : story.split(";", -1)) {
            List<String[]> together = Stream.of(step.split("&", -1))
                    .map(one -> one.strip().split(" ", -1))
                    .toList();
            together.forEach(this::apply);
            String[] last = together.get(together.size() - 1);
            state = RevisionRoles.of(revisions.values(), state)
                    .advance(one -> List.of(last).equals(List.of(one.id().name(), "misses")), one -> one.ready() > 0)
                    .state();
        }

        RevisionRoles rollout = RevisionRoles.of(revisions.values(), state);
        assertThat(rollout.revisions().stream()
                        .map(one -> one.id().name() + " " + show(rollout.role(one)))
                        .collect(Collectors.joining(", ")))
                .isEqualTo(roles);
    }

    /** The time limit only ends a search that would take hours. */
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void everyOneOfThousandsOfRevisionsGetsItsPart() {
        IntStream.range(0, 5000).forEach(i -> apply(new String[] {"add", "v" + i}));

        RevisionRoles rollout = RevisionRoles.of(revisions.values(), state);

        assertThat(rollout.revisions().stream().filter(one -> rollout.role(one).weight() > 0))
                .containsExactly(revisions.get("v4999"));
    }

    private static String show(RolloutRole roleOf) {
        String role = roleOf.failed()
                ? "failed"
                : roleOf.standby() ? "standby" : roleOf.kind().name().toLowerCase(Locale.ROOT);
        return role + (roleOf.weight() > 0 ? " " + roleOf.weight() : "");
    }

    private void apply(String[] words) {
        switch (words[0]) {
            case "add" ->
                put(
                        words[1],
                        set(Settings.DEFAULTS, words),
                        false,
                        WorkloadTraits.of("first", new RevisionUidAndOrder("uid" + ++made, made)));
            case "set" ->
                change(words[1], old -> put(words[1], set(old.settings(), words), old.ready() > 0, old.traits()));
            case "edit" ->
                change(
                        words[1],
                        old -> put(
                                words[1],
                                old.settings(),
                                false,
                                WorkloadTraits.of("second", old.traits().creation())));
            case "delete" -> revisions.remove(words[1]);
            case "forget" -> state = RolloutState.UNKNOWN;
            default -> change(words[0], old -> put(words[0], old.settings(), words[1].equals("ready"), old.traits()));
        }
    }

    private void change(String name, Consumer<Workload> change) {
        change.accept(revisions.get(name));
    }

    private static Settings set(Settings settings, String[] words) {
        return words.length < 3
                ? settings
                : Keys.named(words[2].split("=", 2)[0])
                        .readInto(settings, new Setting.Raw.Text(words[2].split("=", 2)[1]));
    }

    private void put(String name, Settings settings, boolean ready, WorkloadTraits traits) {
        List<Instance> instances =
                ready ? List.of(new Instance(name, new InetSocketAddress(0), Instance.Phase.READY)) : List.of();
        revisions.put(
                name,
                new Workload(
                        new Revision(RevisionId.of("test", "app", name), settings),
                        instances.size(),
                        1,
                        instances,
                        Optional.empty(),
                        false,
                        traits));
    }
}
