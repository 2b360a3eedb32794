package io.wakeline.http1;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.e2e.Message;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LeakCheck.class)
class StickyInstanceTest {
    @AutoClose
    private final ProxyFixture proxy = new ProxyFixture();

    private RawInstance a;
    private RawInstance b;

    @BeforeEach
    void startInstances() throws Exception {
        a = NamedInstances.start(proxy, "a");
        b = NamedInstances.start(proxy, "b");
        proxy.set("sticky-instance=pod");
    }

    @Test
    void aClientStaysOnItsInstanceUntilThatLeaves() throws Exception {
        Message first = proxy.ready(a).request("GET /").message();
        assertThat(first.header("Set-Cookie")).matches("pod=[0-9a-f]{24}; Path=/; HttpOnly; SameSite=Lax");

        assertStays(proxy.ready(a, b), cookie(first), "a");

        Message moved = proxy.ready(b).request("GET /", cookie(first)).message();
        assertThat(moved.body()).isEqualTo("b");
        assertStays(proxy.ready(a, b), cookie(moved), "b");
    }

    @Test
    void anotherInterceptorFollowsTheCookieEvenForHeldRequests() throws Exception {
        String cookie = cookie(proxy.ready(b).request("GET /").message());
        try (ProxyFixture other = new ProxyFixture().set("sticky-instance=pod", "target=1")) {
            List<RawConnection> held = List.of(
                    other.request("GET /", cookie), other.request("GET /", cookie), other.request("GET /", cookie));
            other.awaitCounts(3, 0);

            other.ready(a, b);

            for (RawConnection client : held) {
                assertThat(client.message().body()).isEqualTo("b");
            }
        }
    }

    @Test
    void aValueThatNamesNoInstanceIsReplaced() throws Exception {
        assertThat(proxy.ready(a)
                        .request("GET /", "Cookie: pod=stale")
                        .message()
                        .header("Set-Cookie"))
                .matches("pod=[0-9a-f]{24};.*");
    }

    @Test
    void aFullInstanceLosesOneRequestAndKeepsItsClient() throws Exception {
        proxy.set("sticky-instance=pod", "max-concurrency=1").awake();
        RawConnection client = proxy.request("GET /");
        RawConnection app = proxy.instance.accept();
        app.serve();
        String cookie = cookie(client.message());
        proxy.awaitCounts(0, 0);
        proxy.ready(proxy.instance, b);
        client.request("GET /slow", cookie);
        proxy.awaitCounts(0, 1);

        Message spilled = proxy.request("GET /", cookie).message();

        assertThat(spilled.body()).isEqualTo("b");
        assertThat(spilled.header("Set-Cookie")).isNull();
    }

    @Test
    void theCookieAlsoKeepsTheRevision() throws Exception {
        proxy.remove();
        new TestRevision(proxy, "web/v1", "hosts=*", "weight=50", "sticky-instance=pod").ready(a);
        new TestRevision(proxy, "web/v2", "hosts=*", "weight=50", "sticky-instance=pod").ready(b);
        Message first = proxy.request("GET /").message();

        assertStays(proxy, cookie(first), first.body());
    }

    @Test
    void bothCookiesMayBeSet() throws Exception {
        proxy.set("sticky-instance=pod", "sticky-cookie=rev").ready(a, b);

        assertThat(proxy.request("GET /").message().fields())
                .filteredOn(field -> field.startsWith("Set-Cookie"))
                .satisfiesExactly(
                        field -> assertThat(field).contains("rev=app;"),
                        field -> assertThat(field).contains("pod="));
    }

    @Test
    void withoutTheSettingThereIsNoCookie() throws Exception {
        assertThat(proxy.set().ready(a).request("GET /").message().header("Set-Cookie"))
                .isNull();
    }

    private static void assertStays(ProxyFixture through, String cookie, String instance) throws IOException {
        RawConnection client = through.connect();
        for (int i = 0; i < 20; i++) {
            Message answer = client.request("GET /", cookie).message();
            assertThat(answer.body()).isEqualTo(instance);
            assertThat(answer.header("Set-Cookie")).isNull();
        }
    }

    private static String cookie(Message answer) {
        return "Cookie: other=1; " + answer.header("Set-Cookie").split(";", -1)[0];
    }
}
