package io.wakeline.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.HeaderMatch;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A claim is written {@code NAMESPACE HOST/PATH}, then {@code +NAMESPACE} to share, and {@code old} if it is unchecked.
 */
class HostOwnershipTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a *.x.com/, b login.x.com/             | login.x.com/   | a    | b refused
            a *.x.com/, b *.eu.x.com/              | w.eu.x.com/    | a    | b refused
            a *.x.com/, b x.com/                   | x.com/         | b    | ''
            a *.x.com/, a login.x.com/in           | login.x.com/   | a    | ''
            a login.x.com/, b *.x.com/             | www.x.com/     | none | b refused
            a login.x.com/in, b *.com/             | login.x.com/   | none | b refused
            # A claim that was refused keeps nobody out.
            a login.x.com/, b *.x.com/, c w.x.com/ | w.x.com/       | c    | b refused
            # The first allows it.
            a *.x.com/ +b, b login.x.com/          | login.x.com/   | b    | ''
            a *.x.com/ +*, b login.x.com/in        | login.x.com/   | a    | ''
            a *.x.com/ +c, b login.x.com/          | login.x.com/   | a    | b refused
            a *.x.com/ +*, b *.x.com/b             | w.x.com/b      | a    | b refused
            a login.x.com/in +b, b *.x.com/        | login.x.com/   | b    | ''
            # The second cannot allow itself into a wildcard, but a wildcard can make room for what is there.
            a *.x.com/, b login.x.com/ +*          | login.x.com/   | a    | b refused
            a login.x.com/in, b *.x.com/ +a        | www.x.com/     | b    | ''
            a login.x.com/in, b *.x.com/ +a        | login.x.com/   | none | ''
            # A star keeps nobody out, and gets only what nobody has claimed.
            a *.x.com/api, b */                    | www.x.com/     | none | b warned
            a *.x.com/api, b */                    | y.org/         | b    | b warned
            b */, a *.x.com/api                    | www.x.com/api  | a    | b warned
            b */ +*, a *.x.com/api                 | www.x.com/     | none | ''
            b */, a *.x.com/api +b                 | www.x.com/     | b    | ''
            # What the release granted stays, and is no leave for more.
            a *.x.com/ old, b login.x.com/in old   | login.x.com/in | b    | a warned, b warned
            a *.x.com/ old, b login.x.com/in old   | login.x.com/   | a    | a warned, b warned
            a *.x.com/ old +b, b login.x.com/ old  | login.x.com/   | b    | ''
            a *.x.com/ old, b login.x.com/         | login.x.com/   | a    | b refused
            a *.x.com/api old, b */ old            | www.x.com/     | b    | b warned
            """)
    void theFirstKeepsWhatOverlapsUnlessItIsShared(String claims, String request, String reached, String told) {
        RouteTable<String> table = table(claims);
        int slash = request.indexOf('/');

        assertThat(Objects.toString(
                        table.find(request.substring(0, slash), request.substring(slash), any -> false), "none"))
                .isEqualTo(reached);
        assertThat(table.problems().stream()
                        .map(one -> one.object().charAt(0)
                                + (one.kind() == Problem.Kind.ROUTE_CONFLICT ? " refused" : " warned"))
                        .collect(Collectors.joining(", ")))
                .isEqualTo(told);
    }

    @Test
    void theSecondIsToldWhoCanAllowItAndHow() {
        assertThat(table("a *.x.com/, b login.x.com/").problems())
                .extracting(Problem::message)
                .containsExactly("the host login.x.com overlaps with *.x.com of the namespace a, which claimed it first"
                        + " and can allow this with wakeline.io/share-hosts-with");
    }

    @Test
    void allRefusedHostsAreKnownAndAnAppIsToldOfAFewInFewWords() {
        List<String> hosts = IntStream.range(0, 250).mapToObj(i -> i + ".test").toList();
        Settings settings = Settings.DEFAULTS
                .with(Keys.HOSTS, hosts)
                .with(Keys.HEADERS, List.of(new HeaderMatch("x".repeat(32_000), Optional.empty())));

        RouteTable<String> table =
                RouteTable.of(Stream.of(new AppId("a", "first"), new AppId("a", "second"), new AppId("b", "third"))
                        .map(app -> new Route<>(app, settings, app.name()))
                        .toList());

        assertThat(table.refusedHosts())
                .hasSize(250)
                .allMatch(host -> host.namespace().equals("b"));
        assertThat(table.problems().stream().map(problem -> problem.message().length()))
                .hasSize(40)
                .allMatch(length -> length < 200);
    }

    private static RouteTable<String> table(String claims) {
        return RouteTable.of(
                Stream.of(claims.split(", ")).map(HostOwnershipTest::route).toList());
    }

    private static Route<String> route(String claim) {
        List<String> words = List.of(claim.split(" "));
        int slash = words.get(1).indexOf('/');
        Settings settings = Settings.DEFAULTS
                .with(Keys.HOSTS, List.of(words.get(1).substring(0, slash)))
                .with(Keys.PATHS, List.of(words.get(1).substring(slash)))
                .with(
                        Keys.SHARE_HOSTS_WITH,
                        words.stream()
                                .filter(word -> word.startsWith("+"))
                                .map(word -> word.substring(1))
                                .toList());
        return new Route<>(new AppId(words.get(0), "app"), settings, words.get(0), true, words.contains("old"));
    }
}
