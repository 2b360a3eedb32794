package io.wakeline;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.wakeline.scaler.autosleep.RecurringGap;
import io.wakeline.scaler.autosleep.TrafficHistory;
import io.wakeline.scaler.autosleep.WakePlan;
import io.wakeline.scaler.rollout.RevisionRoles;
import io.wakeline.scaler.rollout.RolloutState;
import io.wakeline.server.ControlPlane;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Dependencies point one way, and the code that decides can be driven by a fake clock. */
@Tag("slow")
class ArchitectureTest {
    private static final String FASTPATH = "io.wakeline.net.fastpath";

    /** What each package may use, along with whatever those may use. Any package may use {@code time}. */
    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            entry("time", List.of()),
            entry("problem", List.of()),
            entry("file", List.of()),
            entry("settings.value", List.of()),
            entry("settings", List.of("settings.value", "problem")),
            entry("app", List.of("settings", "problem")),
            entry("sync", List.of("app")),
            entry("slots", List.of("app")),
            entry("platform", List.of("app")),
            entry("state", List.of("platform")),
            entry("scaler.collect", List.of("sync")),
            entry("scaler.decide", List.of("app")),
            entry("scaler.source", List.of("scaler.collect", "scaler.decide")),
            entry("scaler.rollout", List.of("scaler.source", "state")),
            entry("scaler.autosleep", List.of("scaler.collect", "scaler.rollout")),
            entry("scaler.status", List.of("scaler.collect", "scaler.rollout")),
            entry("scaler.manual", List.of("scaler.status")),
            entry("scaler.savings", List.of("scaler.status")),
            entry("scaler", List.of("scaler.autosleep", "scaler.manual", "scaler.savings")),
            entry("template", List.of("file", "platform")),
            entry("peer", List.of("file", "scaler.status", "slots")),
            entry("keda.proto", List.of()),
            entry("keda", List.of("keda.proto", "scaler.status")),
            entry("probe", List.of("app")),
            entry("broker", List.of("app")),
            entry("platform.instance", List.of("broker", "platform", "probe")),
            entry("platform.process", List.of("platform.instance")),
            entry("platform.docker", List.of("platform.instance")),
            entry("platform.kubernetes.api", List.of("platform.kubernetes.view", "state")),
            entry("platform.kubernetes.view", List.of("app")),
            entry("platform.kubernetes.enrol", List.of("platform.kubernetes.view", "state")),
            entry("platform.kubernetes.probe", List.of("platform.kubernetes.view", "probe")),
            entry(
                    "platform.kubernetes.catalog",
                    List.of("platform.kubernetes.api", "platform.kubernetes.enrol", "platform.kubernetes.probe")),
            entry("platform.kubernetes.events", List.of("platform.kubernetes.catalog")),
            entry("platform.kubernetes.scale", List.of("platform.kubernetes.catalog")),
            entry("platform.kubernetes.service", List.of("platform.kubernetes.scale", "scaler.collect")),
            entry("platform.kubernetes.queue", List.of("broker", "platform.kubernetes.catalog")),
            entry(
                    "platform.kubernetes",
                    List.of("platform.kubernetes.events", "platform.kubernetes.queue", "platform.kubernetes.scale")),
            entry("net", List.of()),
            entry("net.fastpath", List.of("net")),
            entry("net.http1", List.of("net.fastpath")),
            entry("net.http2", List.of("net.fastpath")),
            entry("net.tcp", List.of("net.fastpath")),
            entry("tls", List.of("file", "net.fastpath", "problem")),
            entry("route", List.of("app")),
            entry("hold", List.of("sync", "slots")),
            entry("exchange.head", List.of("hold", "net", "route")),
            entry("exchange.side", List.of("exchange.head")),
            entry("exchange.reply", List.of("exchange.side", "template")),
            entry("exchange", List.of("exchange.reply")),
            entry("upstream", List.of("exchange.side", "net.http1", "net.http2", "tls")),
            entry("listen.client", List.of("exchange", "net.fastpath")),
            entry("listen.http1", List.of("listen.client", "net.http1")),
            entry("listen.http2", List.of("listen.client", "net.http2")),
            entry("listen.tcp", List.of("listen.client", "net.tcp")),
            entry("listen", List.of("listen.http1", "listen.http2", "listen.tcp", "tls")),
            entry("interceptor", List.of("hold", "route", "scaler")),
            entry("config.yaml", List.of("file", "problem", "settings.value")),
            entry("config", List.of("config.yaml", "route", "template")),
            entry("observe", List.of("exchange", "interceptor")),
            entry("warmup", List.of("listen", "observe", "upstream")),
            entry("admin", List.of("observe", "peer")),
            entry(
                    "server",
                    List.of(
                            "admin",
                            "config",
                            "keda",
                            "listen",
                            "peer",
                            "platform.docker",
                            "platform.kubernetes",
                            "platform.kubernetes.service",
                            "platform.process",
                            "warmup")),
            entry("tools.check", List.of("config", "platform.kubernetes.api", "platform.kubernetes.enrol")),
            entry("tools.demo", List.of("app")),
            entry("tools.importer", List.of("tools.check")),
            entry("tools.status", List.of("app")),
            entry("tools.simulate", List.of("scaler.autosleep", "tools.status")),
            entry("cli", List.of("server", "tools.demo", "tools.importer", "tools.simulate")));

    private static final DescribedPredicate<JavaClass> SIMULATED = resideInAnyPackage(
                    packages("hold", "interceptor", "slots", "scaler.."))
            .or(belongToAnyOf(ControlPlane.class));

    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.wakeline");

    @Test
    void everyPackageHasItsPlace() {
        assertThat(CODE.stream().map(JavaClass::getPackageName).distinct())
                .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet().stream()
                        .map(name -> "io.wakeline." + name)
                        .toList());
    }

    @Test
    void packagesUseOnlyWhatIsBelowThem() {
        for (String name : MAY_USE.keySet()) {
            Set<String> forbidden = new HashSet<>(MAY_USE.keySet());
            forbidden.remove("time");
            reachableFrom(name).forEach(forbidden::remove);
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(name))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(forbidden.toArray(String[]::new)))
                    .check(CODE);
        }
    }

    @Test
    void thereAreNoCycles() {
        slices().matching("io.wakeline.(**)").should().beFreeOfCycles().check(CODE);
    }

    @Test
    void nettyStaysOnTheRequestPathAndInClients() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(
                        "probe",
                        "broker",
                        "platform.docker",
                        "net..",
                        "exchange..",
                        "upstream",
                        "tls",
                        "listen..",
                        "observe",
                        "warmup",
                        "admin",
                        "server",
                        "cli"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.netty..")
                .check(CODE);
    }

    @Test
    void nettysInternalsStayInFastpath() {
        JavaClasses outside = CODE.that(not(resideInAnyPackage(FASTPATH)));
        noClasses()
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "io.netty..internal..",
                                "io.netty.channel.epoll..",
                                "io.netty.channel.unix..",
                                "io.netty.channel.uring..")
                        .or(
                                nameMatching(
                                        "io\\.netty\\.(channel\\.(Io[A-Z]\\w+|ChannelOutboundBuffer)|.*(Unsafe|RecvByteBufAllocator.*))"))
                        .or(annotatedWith("io.netty.util.internal.UnstableApi")))
                .check(outside);
        noClasses()
                .should()
                .accessTargetWhere(anyOf(
                        "io\\.netty\\..*\\.(unsafe|memoryAddress|internalNioBuffer|createStream|forEachActiveStream)",
                        "io\\.netty\\..*\\.Http2Stream\\.close.*",
                        ".*\\.(discardSomeReadBytes|internalBuffer)"))
                .check(outside);
        assertThat(outside)
                .as("classes that extend one of Netty's codecs")
                .noneMatch(one -> one.isAssignableTo(ByteToMessageDecoder.class)
                        && one.getRawSuperclass().orElseThrow().getName().startsWith("io.netty."));
    }

    /** Reflection and system properties name their targets in strings, which only the class file shows. */
    @Test
    void onlyFastpathNamesNettyInStringsOrOpensItsMembers() throws IOException {
        for (JavaClass one : CODE.that(not(resideInAnyPackage(FASTPATH)))) {
            try (InputStream file =
                    one.getSource().orElseThrow().getUri().toURL().openStream()) {
                String bytes = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
                boolean opensMembers = bytes.contains("etAccessible") || bytes.contains("privateLookupIn");
                assertThat(bytes.contains("io.netty.") || (opensMembers && bytes.contains("io/netty/")))
                        .as("%s reaches into Netty by name", one.getName())
                        .isFalse();
            }
        }
    }

    @Test
    void whatASimulationDrivesStartsNoThread() {
        noClasses()
                .that(SIMULATED)
                .should()
                .accessTargetWhere(anyOf(
                        "java\\.(lang\\.Thread|util\\.Timer|util\\.concurrent\\.(Executors|ForkJoinPool|\\w*PoolExecutor))\\..*",
                        "java\\.util\\.concurrent\\.Complet\\w+\\.(\\w+Async|orTimeout|completeOnTimeout|delayedExecutor)",
                        "java\\.util\\..*\\.parallel(Stream)?",
                        "io\\.wakeline\\.time\\.ThreadScheduler\\..*"))
                .check(CODE);
    }

    @Test
    void whatASimulationDrivesReadsNoSystemClock() {
        noClasses()
                .that(SIMULATED)
                .should()
                .accessTargetWhere(anyOf(
                        "java\\.lang\\.System\\.(nanoTime|currentTimeMillis)",
                        "java\\.time\\.\\w+\\.(now|system\\w*)",
                        "io\\.wakeline\\.time\\.Clock\\.SYSTEM"))
                .check(CODE);
    }

    @Test
    void decisionsArePure() {
        DescribedPredicate<JavaClass> pure = resideInAnyPackage(packages("scaler.decide"))
                .or(belongToAnyOf(
                        RevisionRoles.class,
                        RolloutState.class,
                        WakePlan.class,
                        RecurringGap.class,
                        TrafficHistory.class));
        classes()
                .that(pure)
                .should()
                .onlyDependOnClassesThat(pure.or(resideInAnyPackage(
                        "io.wakeline.app",
                        "io.wakeline.settings..",
                        "java.lang..",
                        "java.time",
                        "java.util",
                        "java.util.function",
                        "java.util.stream",
                        "org.jspecify..")))
                .check(CODE);
        noClasses()
                .that(pure)
                .should()
                .accessTargetWhere(anyOf("java\\.lang\\.(System|Runtime|Process\\w*)\\..*", "java\\..*[rR]andom.*"))
                .check(CODE);
        noFields().that().areDeclaredInClassesThat(pure).should().notBeFinal().check(CODE);
    }

    private static Stream<String> reachableFrom(String name) {
        return Stream.concat(Stream.of(name), MAY_USE.get(name).stream().flatMap(ArchitectureTest::reachableFrom));
    }

    private static String[] packages(String... names) {
        return Stream.of(names).map(name -> "io.wakeline." + name).toArray(String[]::new);
    }

    /** Calls, method references and field reads whose {@code Owner.member} matches one of the patterns. */
    private static DescribedPredicate<JavaAccess<?>> anyOf(String... patterns) {
        String pattern = String.join("|", patterns);
        return describe(
                "it matches " + pattern,
                access -> (access.getTargetOwner().getName() + "." + access.getName()).matches(pattern));
    }
}
