package io.wakeline.platform.process;

import io.wakeline.app.CreationStamp;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.Platform.Write;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The instances of one revision. Only the platform's thread touches it. Every change ends in {@link #settle}, which
 * starts what is missing, publishes, and only then lets terminating instances be signalled.
 */
final class InstanceGroup {
    private static final Logger LOG = LoggerFactory.getLogger(InstanceGroup.class);

    private final ProcessContext context;
    private final List<ProcessInstance> members = new ArrayList<>();
    private final CrashBackoff crashes = new CrashBackoff();
    private Revision revision;
    private int place;
    private int replicas;
    private long version;
    private boolean retired;
    private @Nullable Future<?> pause;
    private @Nullable Workload published;

    InstanceGroup(Revision revision, ProcessContext context) {
        this.revision = revision;
        this.context = context;
        this.version = context.nextNumber();
    }

    RevisionId id() {
        return revision.id();
    }

    Workload workload() {
        return new Workload(
                revision,
                replicas,
                version,
                members.stream().map(ProcessInstance::instance).toList(),
                crashes.obstacle(),
                retired,
                WorkloadTraits.of(template(revision.settings()), new CreationStamp(id().generation(), place)));
    }

    /** All that decides whether a start succeeds, so that mending any of it gives a failed revision another try. */
    static String template(Settings settings) {
        String terms = Stream.of(Keys.READY_PATH, Keys.PROTOCOL, Keys.STOP_COMMAND, Keys.PROGRESS_DEADLINE)
                .map(setting -> setting.showIn(settings))
                .collect(Collectors.joining("\0", LaunchSettings.of(settings).digest(), ""));
        return UUID.nameUUIDFromBytes(terms.getBytes(StandardCharsets.UTF_8)).toString();
    }

    Optional<Integer> fixedPort() {
        return revision.settings().get(Keys.PORT);
    }

    boolean holds(int port) {
        return members.stream().anyMatch(member -> member.port() == port);
    }

    /** Whether it holds the port with an instance that is not on its way out. */
    boolean keeps(int port) {
        return !retired && members.stream().anyMatch(member -> member.port() == port && member.current());
    }

    boolean occupied() {
        return !members.isEmpty();
    }

    boolean stopping() {
        return members.stream().anyMatch(member -> !member.current());
    }

    /** Whether its owner allows one copy at most, as is the default. A second could spoil the data of one that is stopping. */
    boolean single() {
        Settings settings = revision.settings();
        return settings.get(Keys.MAX_SCALE).orElse(settings.get(Keys.MIN_SCALE)) <= 1;
    }

    /** Takes on new settings, and its place among its app's revisions. */
    void reload(Revision next, int nextPlace) {
        place = nextPlace;
        Settings before = revision.settings();
        Settings after = next.settings();
        revision = next;
        retired = false;
        if (!template(before).equals(template(after))) {
            startAfresh();
        }
        current().forEach(member -> member.runner().reload(after));
    }

    void retire() {
        retired = true;
    }

    Write wake() {
        return replicas == 0 ? resize(version, 1, Set.of()) : Write.CONFLICT;
    }

    Write resize(long expected, int wanted, Set<String> victims) {
        if (version != expected) {
            return Write.CONFLICT;
        }
        version = context.nextNumber();
        replicas = wanted;
        for (ProcessInstance member : members) {
            if (!member.instance().terminating()
                    && (wanted == 0 || victims.contains(member.instance().id()))) {
                member.terminate();
            }
        }
        current().stream()
                .sorted(Comparator.comparing(member -> !member.instance().ready()))
                .skip(wanted)
                .forEach(ProcessInstance::terminate);
        if (wanted == 0) {
            startAfresh();
        }
        settle();
        return Write.DONE;
    }

    /** Takes a ready instance that refuses connections for crashed. */
    void unreachable(String instance) {
        members.stream()
                .filter(member -> member.instance().id().equals(instance)
                        && member.instance().ready())
                .findFirst()
                .ifPresent(member ->
                        member.runner().checkListening(member.instance().address()));
    }

    void empty() {
        resize(version, 0, Set.of());
    }

    void settle() {
        startMissing();
        Workload now = workload();
        if (!now.equals(published)) {
            published = now;
            context.publish(now);
        }
        for (ProcessInstance member : members) {
            if (member.instance().terminating()) {
                member.runner().stop();
            }
        }
        if (retired && replicas == 0 && members.isEmpty()) {
            context.remove(this);
        }
    }

    private List<ProcessInstance> current() {
        return members.stream().filter(ProcessInstance::current).toList();
    }

    private void startMissing() {
        boolean alone = workload().runsAlone();
        while (pause == null && current().size() < replicas && (!alone || members.isEmpty())) {
            try {
                Optional<Integer> port = context.portFor(this);
                if (port.isEmpty()) {
                    return;
                }
                start(port.get());
            } catch (IOException e) {
                backOff(InstanceFailure.cannotStart(e), Duration.ZERO);
            }
        }
    }

    private void start(int port) {
        ProcessInstance member = new ProcessInstance(
                id().name() + "-" + context.nextNumber(),
                port,
                self -> new InstanceRunner(revision, port, context.threads(), context.prober(), new Reports(self)));
        members.add(member);
        context.enlist(member.runner());
        member.runner().start();
    }

    private void backOff(InstanceFailure failure, Duration readyFor) {
        Duration wait = crashes.failed(failure, readyFor);
        LOG.warn("[{}] {}; trying again in {} ms", OutputLines.label(id()), failure.reason(), wait.toMillis());
        endPause();
        pause = context.after(wait, () -> {
            pause = null;
            settle();
        });
    }

    private void startAfresh() {
        crashes.forget();
        endPause();
    }

    private void endPause() {
        if (pause != null) {
            pause.cancel(false);
            pause = null;
        }
    }

    /** Brings a runner's events to the platform's thread, where those of a terminating instance no longer matter. */
    private final class Reports implements InstanceRunner.Events {
        private final ProcessInstance member;

        Reports(ProcessInstance member) {
            this.member = member;
        }

        @Override
        public void started() {
            context.execute(() -> {
                if (member.current()) {
                    crashes.started();
                    settle();
                }
            });
        }

        @Override
        public void ready(InetSocketAddress address) {
            context.execute(() -> {
                if (member.current()) {
                    member.ready(address);
                    crashes.becameReady();
                    settle();
                }
            });
        }

        @Override
        public void failed(InstanceFailure failure) {
            context.execute(() -> {
                if (member.current()) {
                    backOff(failure, member.readyFor());
                    member.terminate();
                    settle();
                }
            });
        }

        @Override
        public void gone() {
            context.execute(() -> {
                members.remove(member);
                settle();
                context.discharge(member.runner(), id().app(), member.port());
            });
        }
    }
}
