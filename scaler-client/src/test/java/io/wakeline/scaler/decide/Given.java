package io.wakeline.scaler.decide;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Workloads and policies, written as briefly as a table needs them. */
public final class Given {
    static final long SECOND = 1_000_000_000;

    private Given() {}

    /** Reads {@code key=value} words. */
    static Settings settings(String words) {
        Settings settings = Settings.DEFAULTS;
        for (String word : words(words)) {
            String[] pair = word.split("=", 2);
            settings = Keys.named(pair[0]).readInto(settings, new Setting.Raw.Text(pair[1]));
        }
        return settings;
    }

    static ScalingPolicy policy(String settings) {
        return ScalingPolicy.of(workload(settings, 0, ""));
    }

    /** Each instance is its id. That starts with the first letter of its phase. */
    static Workload workload(String settings, int replicas, String instances) {
        Revision revision = new Revision(RevisionId.of("local", "web", "web"), settings(settings));
        List<Instance> all = words(instances).stream().map(Given::instance).toList();
        return new Workload(revision, replicas, 1, all, Optional.empty(), false, WorkloadTraits.of("v1"));
    }

    static Workload with(Workload plain, Optional<String> obstacle, boolean retired, WorkloadTraits traits) {
        return new Workload(
                plain.revision(), plain.replicas(), plain.version(), plain.instances(), obstacle, retired, traits);
    }

    public static List<String> words(String text) {
        return Stream.of(text.split(" +", -1)).filter(word -> !word.isEmpty()).toList();
    }

    static long nanos(double seconds) {
        return Math.round(seconds * SECOND);
    }

    private static Instance instance(String id) {
        Instance.Phase phase = Stream.of(Instance.Phase.values())
                .filter(one -> one.name().charAt(0) == id.charAt(0))
                .findFirst()
                .orElseThrow();
        return new Instance(id, InetSocketAddress.createUnresolved("localhost", 1), phase);
    }
}
