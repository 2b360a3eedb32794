package io.wakeline.tools.demo;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.SleepAfter;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Declares the example apps and tells the user what to try. */
public final class ExampleApps {
    private static final Duration SLEEP_AFTER = Duration.ofSeconds(10);
    private static final Duration STUCK_TIMEOUT = Duration.ofSeconds(2);

    private ExampleApps() {}

    /** The example apps. A value in {@code overrides} wins over the demo's own. */
    public static List<Revision> revisions(Settings overrides) {
        // With a hold-timeout of its own, a slow machine's start-up does not use up the short timeout.
        Settings shortTimeout = app("stuck")
                .with(Keys.TIMEOUT, STUCK_TIMEOUT)
                .with(Keys.HOLD_TIMEOUT, Optional.of(Duration.ofMinutes(1)));
        Settings anyLocalName = app("hello").with(Keys.HOSTS, List.of("hello.localhost", "localhost", "127.0.0.1"));
        Settings waitingPage = app("slow").with(Keys.WAITING_PAGE, Optional.of(Duration.ofMillis(300)));
        return List.of(
                revision("hello", overrides.over(anyLocalName)),
                revision("slow", overrides.over(waitingPage)),
                revision("stuck", overrides.over(shortTimeout)),
                revision("stream", overrides.over(app("stream"))));
    }

    /** Commands to try against the given ports, each with what to expect. */
    public static String guide(InetSocketAddress traffic, InetSocketAddress admin) {
        // A Host header works everywhere; not every resolver knows that *.localhost is loopback.
        return """
                Four example apps are asleep: none has a process. Try these in another terminal.

                  curl -i -H 'Host: hello.localhost' %1$s/
                      Held while the app starts; Server-Timing says for how long. A second call is not held.

                  curl -i -H 'Host: slow.localhost' %1$s/
                      This app takes %3$d s to start. The request waits, and is served.
                    Open http://slow.localhost:%7$d/ in a browser while it sleeps, and you get a waiting page.

                  curl -i -H 'Host: stuck.localhost' %1$s/
                      This app never answers. Its timeout of %4$d s gives 504, with Wakeline-Outcome: timeout.

                  curl -N -H 'Host: stream.localhost' %1$s/
                      %5$d events, one a second, each passed on as it comes. The app stays awake until the last.

                  Open %2$s/ in a browser, or: curl %2$s/api/v1/status
                      Each app's state, and the reason for it. Metrics are at /metrics.

                An app that is idle for %6$d s goes back to sleep (change that with --set sleep-after=1m).
                Ctrl-C stops everything.
                """.formatted(
                        url(traffic),
                        url(admin),
                        DemoApp.SLOW_START.toSeconds(),
                        STUCK_TIMEOUT.toSeconds(),
                        DemoApp.EVENTS,
                        SLEEP_AFTER.toSeconds(),
                        traffic.getPort());
    }

    private static Revision revision(String name, Settings settings) {
        return new Revision(RevisionId.of("local", name, name), settings);
    }

    private static Settings app(String name) {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx64m",
                "-cp",
                ownJar().toString(),
                DemoApp.class.getName(),
                name);
        return Settings.DEFAULTS
                .with(Keys.HOSTS, List.of(name + ".localhost"))
                .with(Keys.COMMAND, Optional.of(new Command.Words(command)))
                .with(Keys.READY_PATH, Optional.of(DemoApp.READY_PATH))
                .with(Keys.SLEEP_AFTER, SleepAfter.of(SLEEP_AFTER));
    }

    private static Path ownJar() {
        try {
            CodeSource source = ExampleApps.class.getProtectionDomain().getCodeSource();
            return Path.of(source.getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException("Cannot tell where Wakeline's jar is", e);
        }
    }

    private static String url(InetSocketAddress bound) {
        InetAddress address = bound.getAddress();
        String host = address.isAnyLocalAddress()
                ? "127.0.0.1"
                : address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress();
        return "http://" + host + ":" + bound.getPort();
    }
}
