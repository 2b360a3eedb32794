package io.wakeline.settings;

import static io.wakeline.settings.Setting.Group.DOCKER;
import static io.wakeline.settings.Setting.Group.HOLDING;
import static io.wakeline.settings.Setting.Group.KUBERNETES;
import static io.wakeline.settings.Setting.Group.LOCAL;
import static io.wakeline.settings.Setting.Group.MACHINE;
import static io.wakeline.settings.Setting.Group.QUEUES;
import static io.wakeline.settings.Setting.Group.ROUTING;
import static io.wakeline.settings.Setting.Group.SCALING;
import static io.wakeline.settings.Setting.Group.SLEEPING;

import io.wakeline.settings.Setting.Group;
import io.wakeline.settings.Setting.Syntax;
import io.wakeline.settings.value.AwakeHours;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.HeaderMatch;
import io.wakeline.settings.value.Protocol;
import io.wakeline.settings.value.QueueAddress;
import io.wakeline.settings.value.ReplacementStrategy;
import io.wakeline.settings.value.ScaleDownLimit;
import io.wakeline.settings.value.ScaledBy;
import io.wakeline.settings.value.ScalingMetric;
import io.wakeline.settings.value.SleepAfter;
import io.wakeline.settings.value.StopSignal;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every setting there is. A name that is not here is refused. */
public final class Keys {
    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final Syntax<Duration> LIMIT = SettingTypes.duration(Duration.ofMillis(1));
    private static final Syntax<Duration> DELAY = SettingTypes.duration(Duration.ZERO);
    private static final Syntax<Integer> REQUESTS = SettingTypes.whole(1, Integer.MAX_VALUE);
    private static final Syntax<Integer> INSTANCES = SettingTypes.whole(1, 100_000);

    public static final Setting<List<String>> HOSTS = declare("hosts", ROUTING, SettingTypes.HOSTS, List.of())
            .help("Names that reach the app: exact, `*.suffix` or `*`. Case, port and a trailing dot are ignored.");
    public static final Setting<List<String>> PATHS = declare("paths", ROUTING, SettingTypes.PATHS, List.of("/"))
            .help(
                    "Path prefixes, matched by whole segments after normalising. Without `strip-prefix`, the app gets the path as it was sent.");
    public static final Setting<Boolean> STRIP_PREFIX = declare("strip-prefix", ROUTING, SettingTypes.FLAG, false)
            .help(
                    "Remove the matched prefix of `paths` from each request's path, and name it in `X-Forwarded-Prefix`.");
    public static final Setting<List<HeaderMatch>> HEADERS = declare(
                    "headers", ROUTING, SettingTypes.HEADERS, List.of())
            .help("`Name=value` or `Name`. A request must match all of them.");
    public static final Setting<Optional<Integer>> PORT = optional("port", LOCAL, SettingTypes.whole(1, 65535))
            .help(
                    "The port that the app listens on. Without it each instance gets a free one; with it only one can run.");
    public static final Setting<Protocol> PROTOCOL = declare(
                    "protocol", ROUTING, SettingTypes.choice(Protocol.class), Protocol.HTTP1)
            .help(
                    "What the app speaks: `http1`, `h2c` (HTTP/2 without TLS, as gRPC servers do), `https`, or `tcp` for bytes that are passed on unread.");
    public static final Setting<Optional<String>> TLS_NAME = optional("tls-name", ROUTING, SettingTypes.TLS_NAME)
            .help(
                    "With `protocol: https`, the name that an instance's certificate must have. By default the first exact name in `hosts`, else `localhost`, or `APP.NAMESPACE.svc` on Kubernetes.");
    public static final Setting<Optional<InetSocketAddress>> LISTEN = optional("listen", MACHINE, SettingTypes.ADDRESS)
            .help("`PORT` on loopback, or `HOST:PORT`: an address of Wakeline's that reaches this app alone.");
    public static final Setting<Boolean> REUSE_CONNECTIONS = declare(
                    "reuse-connections", ROUTING, SettingTypes.FLAG, true)
            .help(
                    "`false` gives each request a connection of its own to the app, for one that sends more than it announces.");

    public static final Setting<Optional<Integer>> WEIGHT = optional(
                    "weight", ROUTING, SettingTypes.whole(0, 1_000_000))
            .help(
                    "Relative share of the app's traffic; once one is set, a missing one is 0. With none above 0, the last created revision that has become ready takes all.");
    public static final Setting<List<String>> PREVIEW_HOSTS = declare(
                    "preview-hosts", ROUTING, SettingTypes.HOSTS, List.of())
            .help("Names that reach this revision alone, whatever its weight.");
    public static final Setting<Optional<String>> STICKY_COOKIE = optional(
                    "sticky-cookie", ROUTING, SettingTypes.COOKIE)
            .help("Name of a cookie that keeps a client on its revision while that has traffic.");

    public static final Setting<Optional<String>> STICKY_INSTANCE = optional(
                    "sticky-instance", ROUTING, SettingTypes.COOKIE)
            .help("Name of a cookie that keeps a client on its instance while that takes requests.");

    public static final Setting<Duration> TIMEOUT = declare("timeout", HOLDING, LIMIT, Duration.ofMinutes(5))
            .help("Time from a request's arrival, holding included, until its response starts.");
    public static final Setting<Optional<Duration>> HOLD_TIMEOUT = optional("hold-timeout", HOLDING, LIMIT)
            .help(
                    "A separate limit on holding, for slow starters. `timeout` then starts when the request is forwarded.");
    public static final Setting<Optional<Duration>> IDLE_TIMEOUT = declare(
                    "idle-timeout", HOLDING, SettingTypes.optional(LIMIT), Optional.of(Duration.ofMinutes(10)))
            .help(
                    "Longest silence in both directions once the response has started. For TCP connections the default is none.");
    public static final Setting<Optional<Duration>> MAX_DURATION =
            optional("max-duration", HOLDING, LIMIT).help("Limit on the whole exchange, streams included.");
    public static final Setting<Integer> MAX_HELD =
            declare("max-held", HOLDING, REQUESTS, 10_000).help("Requests that may wait at once.");
    public static final Setting<Optional<Integer>> MAX_CONCURRENCY =
            optional("max-concurrency", HOLDING, REQUESTS).help("Requests that one instance may have at once.");
    public static final Setting<Boolean> FAIL_FAST = declare("fail-fast", HOLDING, SettingTypes.FLAG, true)
            .help(
                    "Answer held requests at once when the revision plainly cannot start, as after three crashes in a row.");

    public static final Setting<Optional<String>> FALLBACK = optional("fallback", HOLDING, SettingTypes.NAME)
            .help(
                    "An app of the same namespace that gets the requests which would end as `hold-timeout` or `revision-failing`.");

    public static final Setting<ScalingMetric> METRIC = declare(
                    "metric", SCALING, SettingTypes.choice(ScalingMetric.class), ScalingMetric.CONCURRENCY)
            .help("What load is measured in: `concurrency`, or `rps` for requests a second.");
    public static final Setting<Optional<Double>> TARGET = optional("target", SCALING, SettingTypes.number(0.01, 1e9))
            .help("Load for each instance. Without it 70, or 70% of `max-concurrency` but at least 1; 140 for `rps`.");
    public static final Setting<Integer> MIN_SCALE = declare("min-scale", SCALING, SettingTypes.whole(0, 100_000), 0)
            .help("Fewest instances. It does not hold up a revision that has been replaced.");
    public static final Setting<Optional<Integer>> MAX_SCALE = optional("max-scale", SCALING, INSTANCES)
            .help("Most instances. Without it 1, `min-scale` or the size first seen, whichever is most.");
    public static final Setting<Integer> ACTIVATION_SCALE =
            declare("activation-scale", SCALING, INSTANCES, 1).help("Fewest instances while there is traffic.");
    public static final Setting<Duration> WINDOW = declare(
                    "window",
                    SCALING,
                    SettingTypes.duration(Duration.ofSeconds(1), Duration.ofHours(1)),
                    Duration.ofSeconds(60))
            .help("The time that load is averaged over, from `1s` to `1h`.");
    public static final Setting<Double> PANIC_WINDOW_PERCENTAGE = declare(
                    "panic-window-percentage", SCALING, SettingTypes.number(1, 100), 10.0)
            .help("The part of `window` in which a surge is looked for; at least a second.");
    public static final Setting<Double> PANIC_THRESHOLD_PERCENTAGE = declare(
                    "panic-threshold-percentage", SCALING, SettingTypes.number(101, 1e6), 200.0)
            .help("How many instances a surge must ask for to start a panic, in percent of those that are ready.");
    public static final Setting<Duration> SCALE_DOWN_DELAY = declare("scale-down-delay", SCALING, DELAY, Duration.ZERO)
            .help("How long a lower size must hold before it is applied.");
    public static final Setting<Optional<ScaleDownLimit>> MAX_SCALE_DOWN = optional(
                    "max-scale-down", SCALING, SettingTypes.SCALE_DOWN)
            .help(
                    "Most instances removed within one `window`: a number, or a percentage such as `50%`. With `0`, none goes until the revision is idle.");
    public static final Setting<Duration> PROGRESS_DEADLINE = declare(
                    "progress-deadline", SCALING, SettingTypes.duration(Duration.ofSeconds(1)), Duration.ofMinutes(10))
            .help(
                    "How long a revision may try with no ready instance before it has failed. On Kubernetes the default is the Deployment's own.");
    public static final Setting<SleepAfter> SLEEP_AFTER = declare(
                    "sleep-after", SCALING, SettingTypes.SLEEP_AFTER, SleepAfter.DEFAULT)
            .help(
                    "Idle time before the revision goes to zero. `auto` learns it, and wakes ahead of regular requests. With `never` it stays up once it is woken.");

    public static final Setting<List<String>> IGNORE_PATHS = declare(
                    "ignore-paths", SLEEPING, SettingTypes.PREFIXES, List.of())
            .help("Path prefixes whose requests neither wake the app nor keep it awake.");
    public static final Setting<List<String>> IGNORE_USER_AGENTS = declare(
                    "ignore-user-agents", SLEEPING, SettingTypes.FRAGMENTS, List.of())
            .help("The same for requests whose `User-Agent` contains one of these, in any case.");
    public static final Setting<List<String>> NEEDS = declare("needs", SLEEPING, SettingTypes.NAMES, List.of())
            .help(
                    "Apps of the same namespace that are ready before this one starts, and sleep only after it. They need not speak HTTP.");
    public static final Setting<Optional<AwakeHours>> AWAKE_HOURS = optional(
                    "awake-hours", SLEEPING, SettingTypes.HOURS)
            .help("When the app stays awake without requests, such as `Mon-Fri 08:00-18:00 Europe/Berlin`.");
    public static final Setting<Optional<Instant>> AWAKE_UNTIL = optional("awake-until", SLEEPING, SettingTypes.TIME)
            .help("A time until which the app stays awake, in RFC 3339, such as `2030-06-01T18:00:00Z`.");
    public static final Setting<Optional<String>> BUSY_PATH = optional("busy-path", SLEEPING, SettingTypes.PATH)
            .help(
                    "A path that is asked before an instance is removed. 204, or 200 with the body `0` or `false`, means idle. Any other answer, or none, keeps the instance.");
    public static final Setting<Optional<Duration>> WAITING_PAGE = optional("waiting-page", SLEEPING, DELAY)
            .help(
                    "A browser navigation that has been held this long gets a page that shows progress and reloads itself.");

    public static final Setting<Optional<String>> WAITING_PAGE_TEMPLATE = optional(
                    "waiting-page-template", SLEEPING, SettingTypes.TEXT)
            .help(
                    "Your own waiting page: an HTML file, or on Kubernetes a ConfigMap of Wakeline's namespace. With it, `waiting-page` defaults to `1s`.");

    public static final Setting<Optional<QueueAddress>> QUEUE = optional("queue", QUEUES, SettingTypes.QUEUE)
            .help("The URL of the SQS, beanstalkd or Redis queue that the app takes its jobs from.");
    public static final Setting<Integer> QUEUE_TARGET =
            declare("queue-target", QUEUES, REQUESTS, 1).help("Jobs, waiting or being worked on, for each instance.");
    public static final Setting<Optional<Duration>> JOB_TIME = optional(
                    "job-time", QUEUES, SettingTypes.duration(Duration.ofMillis(1), Duration.ofDays(1)))
            .help(
                    "How long one job takes, up to `1d`. Keeps enough instances for the arrival rate when no backlog shows.");

    public static final Setting<Optional<String>> APP = optional("app", KUBERNETES, SettingTypes.NAME)
            .help(
                    "The app that the Deployment is a revision of. Without it, the Deployment's own name. Containers take it too.");
    public static final Setting<Optional<String>> POD_PORT = optional("port", KUBERNETES, SettingTypes.POD_PORT)
            .help(
                    "The pods' port, by number or name. Without it, the only one or the one named `http`. Required when several containers have ports.");
    public static final Setting<Boolean> EARLY_READY = declare("early-ready", KUBERNETES, SettingTypes.FLAG, true)
            .help(
                    "While requests wait, run a new pod's probes instead of waiting for the kubelet. Containers take it too, for their healthcheck.");

    public static final Setting<List<String>> SHARE_HOSTS_WITH = declare(
                    "share-hosts-with", KUBERNETES, SettingTypes.NAMESPACES, List.of())
            .help(
                    "Namespaces, or `*` for all, whose hosts may overlap with this app's, as `login.example.com` does with `*.example.com`.");

    public static final Setting<Optional<String>> QUEUE_SECRET = optional("queue-secret", KUBERNETES, SettingTypes.NAME)
            .help("A Secret of the same namespace with the credentials for `queue`.");
    public static final Setting<ScaledBy> SCALER = declare(
                    "scaler", KUBERNETES, SettingTypes.choice(ScaledBy.class), ScaledBy.WAKELINE)
            .help("Who sets the replicas: `wakeline`, or `keda`, for which Wakeline only holds and counts.");

    public static final Setting<Optional<Command>> COMMAND = optional("command", LOCAL, SettingTypes.COMMAND)
            .help(
                    "Required. Text for `sh -c`, or a list run as it is. `PORT` is set, and `$PORT` in a list is replaced.");
    public static final Setting<Map<String, String>> ENV =
            declare("env", LOCAL, SettingTypes.ENV, Map.of()).help("Variables added to the command's environment.");
    public static final Setting<Optional<String>> ENV_FILE = optional("env-file", LOCAL, SettingTypes.TEXT)
            .help("A dotenv file with further variables, relative to the config file. `env` wins over it.");
    public static final Setting<String> DIR =
            declare("dir", LOCAL, SettingTypes.TEXT, ".").help("The command's working folder, relative to the file's.");
    public static final Setting<Optional<String>> READY_PATH = optional("ready-path", MACHINE, SettingTypes.PATH)
            .help(
                    "A path that answers 2xx or 3xx once the app is ready. Without it, any answer but 502 or 503 to a GET of the first of its `paths` (of `/` with `strip-prefix`) will do, "
                            + "or an open port if the app gets no HTTP requests.");
    public static final Setting<Optional<Command>> READY_COMMAND = optional(
                    "ready-command", LOCAL, SettingTypes.COMMAND)
            .help(
                    "Exits 0 once the app is ready. It runs once the port is open, with `PORT` set. With `ready-path`, both must pass.");
    public static final Setting<Optional<Command>> BUSY_COMMAND = optional(
                    "busy-command", MACHINE, SettingTypes.COMMAND)
            .help(
                    "Run before an instance is removed. Exit 1 means idle. 0 means busy and anything else unknown, and both keep the instance.");
    public static final Setting<Boolean> ONCE = declare("once", MACHINE, SettingTypes.FLAG, false)
            .help(
                    "`true` for a command that runs to its end each time an app that `needs` it wakes, such as a migration.");
    public static final Setting<Optional<Duration>> PAUSE_AFTER = optional("pause-after", MACHINE, DELAY)
            .help(
                    "Idle time before the instance is frozen, or its `pause-command` is run. A request resumes it. Freezing saves CPU, and not memory.");
    public static final Setting<Optional<Command>> PAUSE_COMMAND = optional(
                    "pause-command", MACHINE, SettingTypes.COMMAND)
            .help("Run in place of freezing the instance, as to unload a model. It has `stop-timeout` to exit 0.");
    public static final Setting<Optional<Command>> RESUME_COMMAND = optional(
                    "resume-command", MACHINE, SettingTypes.COMMAND)
            .help("Undoes `pause-command`. Requests wait until it has exited 0 and the instance is ready.");
    public static final Setting<Optional<String>> EXCLUSIVE = optional("exclusive", MACHINE, SettingTypes.NAME)
            .help("A name, such as `gpu`. Apps that share it take turns, and never run at once.");
    public static final Setting<Optional<Integer>> CONTAINER_PORT = optional(
                    "port", DOCKER, SettingTypes.whole(1, 65535))
            .help("The port that the app listens on inside its container. Without it, the only one that is exposed.");
    public static final Setting<StopSignal> STOP_SIGNAL = declare(
                    "stop-signal", LOCAL, SettingTypes.SIGNAL, StopSignal.TERM)
            .help("The signal that the command's own process gets first, such as `INT` or `QUIT`.");
    public static final Setting<Optional<Command>> STOP_COMMAND = optional("stop-command", LOCAL, SettingTypes.COMMAND)
            .help("Run in place of `stop-signal`. With it, `command` may exit 0 and leave the app running.");
    public static final Setting<Duration> STOP_TIMEOUT = declare("stop-timeout", MACHINE, DELAY, Duration.ofSeconds(30))
            .help("Time to stop before SIGKILL. On Docker the default is the container's own.");

    public static final Setting<ReplacementStrategy> ROLLOUT = declare(
                    "rollout", LOCAL, SettingTypes.choice(ReplacementStrategy.class), ReplacementStrategy.OVERLAP)
            .help(
                    "`recreate` stops the old instance before the new one starts, and holds requests meanwhile. It is the default for `protocol: tcp`.");

    /**
     * The defaults that differ for TCP. A session with a database may be silent all day, and two databases on one folder
     * would lose each other's writes.
     */
    public static final Settings TCP_DEFAULTS =
            Settings.DEFAULTS.with(IDLE_TIMEOUT, Optional.empty()).with(ROLLOUT, ReplacementStrategy.RECREATE);

    /** Those that an environment's Namespace takes, for all its members. */
    public static final List<Setting<?>> OF_ENVIRONMENT = List.of(
            REUSE_CONNECTIONS,
            STICKY_INSTANCE,
            TIMEOUT,
            HOLD_TIMEOUT,
            IDLE_TIMEOUT,
            MAX_DURATION,
            MAX_HELD,
            FAIL_FAST,
            FALLBACK,
            WINDOW,
            PROGRESS_DEADLINE,
            SLEEP_AFTER,
            IGNORE_PATHS,
            IGNORE_USER_AGENTS,
            AWAKE_HOURS,
            AWAKE_UNTIL,
            WAITING_PAGE,
            WAITING_PAGE_TEMPLATE,
            EARLY_READY);

    private Keys() {}

    public static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    /** The settings of a local app. */
    public static List<Setting<?>> local() {
        return without(KUBERNETES, DOCKER);
    }

    /** The settings of a Deployment. */
    public static List<Setting<?>> kubernetes() {
        return without(LOCAL, MACHINE, DOCKER);
    }

    /** The settings of a container. */
    public static List<Setting<?>> docker() {
        return Stream.concat(without(KUBERNETES, LOCAL).stream(), Stream.of(APP, EARLY_READY))
                .toList();
    }

    /** The local setting of this name, or an {@link IllegalArgumentException} that offers the nearest valid choice. */
    public static Setting<?> named(String name) {
        return SettingLookup.local(name);
    }

    public static Setting<?> onKubernetes(String name) {
        return SettingLookup.onKubernetes(name);
    }

    public static Setting<?> onDocker(String name) {
        return SettingLookup.onDocker(name);
    }

    private static List<Setting<?>> without(Group... groups) {
        List<Group> left = List.of(groups);
        return ALL.stream().filter(setting -> !left.contains(setting.group())).toList();
    }

    private static <T> Declaration<Optional<T>> optional(String name, Group group, Syntax<T> syntax) {
        return declare(name, group, SettingTypes.optional(syntax), Optional.empty());
    }

    private static <T> Declaration<T> declare(String name, Group group, Syntax<T> syntax, T fallback) {
        return new Declaration<>(name, group, syntax, fallback);
    }

    /** Becomes a setting, and joins the list of all, once it has its help. */
    private record Declaration<T>(String name, Group group, Syntax<T> syntax, T fallback) {
        Setting<T> help(String text) {
            Setting<T> setting = new Setting<>(name, group, syntax, fallback, text);
            ALL.add(setting);
            return setting;
        }
    }
}
