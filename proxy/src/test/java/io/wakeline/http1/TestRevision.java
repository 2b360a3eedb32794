package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.EnvironmentMember;
import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.RevisionUidAndOrder;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.config.SetOverrides;
import io.wakeline.e2e.Waits;
import io.wakeline.hold.RevisionQueue;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.sync.RevisionCounts;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One of several revisions of a {@link ProxyFixture}, of any app. It starts asleep, and has no hosts by default. */
final class TestRevision {
    final RevisionId id;
    private final ProxyFixture proxy;
    private Settings settings;
    private Optional<EnvironmentMember> member = Optional.empty();

    /** {@code name} is an app's, or {@code app/revision}. The app {@code app} replaces the fixture's own. */
    TestRevision(ProxyFixture proxy, String name, String... settings) throws ConfigException {
        String[] parts = name.split("/", -1);
        this.id = RevisionId.of("test", parts[0], parts[parts.length - 1]);
        this.proxy = proxy;
        set(settings).ready();
    }

    /** They apply from its next change of state. */
    TestRevision set(String... values) throws ConfigException {
        settings = SetOverrides.parse(List.of(values), Keys::named);
        return this;
    }

    /** From its next change of state, it is a member whose pods have these addresses. */
    TestRevision asMember(InetAddress... addresses) {
        member = Optional.of(new EnvironmentMember(false, Set.of(addresses), Optional.empty(), Optional.empty()));
        return this;
    }

    TestRevision ready(RawInstance... serving) {
        List<Instance> instances = Stream.of(serving)
                .map(each -> new Instance(each.address().toString(), each.address(), Instance.Phase.READY))
                .toList();
        return publish(instances.size(), instances, Optional.empty());
    }

    TestRevision starting() {
        return publish(1, List.of(), Optional.empty());
    }

    TestRevision failing() {
        return publish(1, List.of(), Optional.of("it has crashed three times"));
    }

    void remove() {
        proxy.interceptor.removed(id);
        proxy.interceptor.settled().toCompletableFuture().join();
    }

    private TestRevision publish(int replicas, List<Instance> instances, Optional<String> obstacle) {
        WorkloadTraits traits = new WorkloadTraits(
                "app",
                0,
                false,
                WorkloadTraits.Autoscaler.WAKELINE,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                new RevisionUidAndOrder("", 0),
                Set.of(),
                Optional.empty(),
                member);
        proxy.interceptor.changed(
                new Workload(new Revision(id, settings), replicas, 1, instances, obstacle, false, traits));
        proxy.interceptor.settled().toCompletableFuture().join();
        return this;
    }

    void awaitCounts(int held, int inFlight) {
        RevisionQueue queue =
                proxy.interceptor.routes().find(id.app()).find(one -> one.id().equals(id));
        Waits.await()
                .pollInterval(Duration.ofMillis(2))
                .untilAsserted(() -> assertThat(proxy.countsOf(queue))
                        .extracting(RevisionCounts::held, RevisionCounts::inFlight)
                        .containsExactly(held, inFlight));
    }

    void awaitWake() {
        Waits.await().pollInterval(Duration.ofMillis(2)).until(() -> proxy.woken.contains(id));
    }
}
