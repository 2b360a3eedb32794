package io.wakeline.hold;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.app.PortRoute;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.slots.SlotDemand;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class AddressAffinityTest {
    private static final long MINUTE = Duration.ofMinutes(1).toNanos();
    private static final PortRoute ROUTE = new PortRoute(
            new AppId("test", "app"),
            "",
            false,
            Optional.empty(),
            Optional.of(Duration.ofMinutes(10)),
            Optional.empty());

    private final QueueFixture one = new QueueFixture(Settings.DEFAULTS);

    @Test
    void interceptorsAgreeAndAddressesAreSpread() throws Exception {
        QueueFixture other = new QueueFixture(Settings.DEFAULTS);
        one.ready("pod-1", "pod-2", "pod-3");
        other.ready("pod-3", "pod-1", "pod-2");

        List<String> chosen = instances(one, 900, 0);

        assertThat(instances(other, 900, 0)).isEqualTo(chosen);
        assertThat(List.of("pod-1", "pod-2", "pod-3"))
                .allSatisfy(
                        pod -> assertThat(Collections.frequency(chosen, pod)).isBetween(250, 350));
    }

    @Test
    void aScaleOutMovesOnlyAddressesThatWereUnusedForTheDuration() throws Exception {
        one.ready("a");
        instances(one, 50, 0);
        one.ready("a", "b");

        assertThat(instances(one, 50, 9 * MINUTE)).containsOnly("a");
        assertThat(instances(one, 50, 18 * MINUTE)).containsOnly("a");
        assertThat(instances(one, 50, 28 * MINUTE)).contains("a", "b");
    }

    @Test
    void theLeastRecentlyUsedAddressMakesRoom() throws Exception {
        one.ready("a");
        instances(one, AddressAffinity.MAX_ADDRESSES, 0);
        instance(one, 0, 0);

        instance(one, AddressAffinity.MAX_ADDRESSES, 0);

        assertThat(one.queue.remembers(address(0), 0)).isTrue();
        assertThat(one.queue.remembers(address(1), 0)).isFalse();
        assertThat(one.queue.remembers(address(2), 0)).isTrue();
    }

    @Test
    void theTableGoesWithTheLastInstance() throws Exception {
        one.ready("a");
        one.enqueue("keeps the instance known", 0);
        instance(one, 0, 0);

        one.ready();
        one.ready("a");

        assertThat(one.queue.remembers(address(0), 0)).isFalse();
    }

    @Test
    void aLenderIsAskedForTheClientsOwnInstanceAndSoonForAny() throws Exception {
        QueueFixture capped = new QueueFixture(Settings.DEFAULTS.with(Keys.MAX_CONCURRENCY, Optional.of(5)));
        capped.ready("a");
        instance(capped, 0, 0);
        capped.ready("b", "a");
        capped.queue.setBorrowing(true, 0);
        enqueue(capped, 0, 0);
        enqueue(capped, 0, 0);
        capped.enqueue("from elsewhere", 0);

        assertThat(capped.queue.demand(0))
                .extracting(SlotDemand::waiting, SlotDemand::usable)
                .containsExactly(2, List.of("a"));

        SlotDemand later = capped.queue.demand(Duration.ofMillis(100).toNanos());
        assertThat(later.waiting()).isEqualTo(3);
        assertThat(later.usable()).containsExactlyInAnyOrder("a", "b");
    }

    private static List<String> instances(QueueFixture fixture, int addresses, long now) throws UnknownHostException {
        List<String> chosen = new ArrayList<>();
        for (int i = 0; i < addresses; i++) {
            chosen.add(instance(fixture, i, now));
        }
        return chosen;
    }

    private static String instance(QueueFixture fixture, int client, long now) throws UnknownHostException {
        QueueEntry entry = enqueue(fixture, client, now);
        fixture.queue.remove(entry, now);
        return entry.instance().id();
    }

    private static QueueEntry enqueue(QueueFixture fixture, int client, long now) throws UnknownHostException {
        QueueEntry entry = new QueueEntry(admission -> {}, true, 100, 0);
        entry.from(address(client), ROUTE, false);
        entry.route(TrafficSplit.of(fixture.queue, 0), null, false);
        fixture.queue.enqueue(entry, now);
        return entry;
    }

    private static InetAddress address(int client) throws UnknownHostException {
        return InetAddress.getByAddress(new byte[] {10, 0, (byte) (client >> 8), (byte) client});
    }
}
