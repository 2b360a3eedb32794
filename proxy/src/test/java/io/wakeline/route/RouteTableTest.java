package io.wakeline.route;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.AppId;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting.Raw;
import io.wakeline.settings.Settings;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteTableTest {
    // The least specific claim first, so that no winner below wins by its place.
    private static final List<Route<String>> ROUTES = List.of(
            route("any", "*", "/", ""),
            route("wide", "*.test", "/", ""),
            route("narrow", "*.shop.test", "/", ""),
            route("narrow-deep", "*.shop.test", "/api/v2/orders", "X-Env=beta"),
            route("site", "www.shop.test, [::1]", "/", ""),
            route("api", "www.shop.test", "/api, /café", ""),
            route("beta", "www.shop.test", "/api", "X-Env=beta"),
            route("debug", "www.shop.test", "/api", "X-Env=beta, X-Debug"),
            route("v2", "www.shop.test", "/api/v2", ""),
            route("canary", "www.shop.test", "/api/v3", "X-Canary"),
            route("hooks", "hooks.shop.test", "/github", ""));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            www.shop.test       | site
            WWW.Shop.TEST       | site
            www.shop.test:8080  | site
            www.shop.test.      | site
            www.shop.test.:8080 | site
            [::1]:8080          | site
            a.shop.test         | narrow
            a.www.shop.test.:80 | narrow
            shop.test           | wide
            myshop.test         | wide
            hooks.shop.test     | narrow
            test                | any
            .test               | any
            www.shop.test.other | any
            [::2]               | any
            ''                  | any
            """)
    void theMostSpecificHostThatHasAMatchingRouteWins(String host, String app) {
        assertThat(RouteTable.of(ROUTES).find(host, "/", headers(""))).isEqualTo(app);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /api           | ''                   | api
            /api/          | ''                   | api
            /api/x?y=/v2   | ''                   | api
            /api?x         | ''                   | api
            /apiary        | ''                   | site
            /API           | ''                   | site
            /?/api         | ''                   | site
            *              | ''                   | site
            /api/v2/x      | ''                   | v2
            /api/v20       | ''                   | api
            //api//v2      | ''                   | v2
            /x/../%61pi    | ''                   | api
            /api/%2e%2e/x  | ''                   | site
            /api;v=1/v2    | ''                   | v2
            /api%2fv2      | ''                   | site
            /caf%c3%a9/x   | ''                   | api
            /api           | x-env=beta           | beta
            /api           | x-env=Beta           | api
            /api           | x-debug=1            | api
            /api           | x-env=beta,x-debug=1 | debug
            /api/v2        | x-env=beta,x-debug=1 | v2
            /api/v2/orders | x-env=beta           | v2
            /api/v3        | x-canary=            | canary
            /api/v3        | ''                   | api
            """)
    void thenTheLongestPathAndThenTheMostHeaders(String target, String sent, String app) {
        assertThat(RouteTable.of(ROUTES).find("www.shop.test", target, headers(sent)))
                .isEqualTo(app);
    }

    @Test
    void anAppIsReachedByNoOtherName() {
        RouteTable<String> table =
                RouteTable.of(List.of(route("api", "api.test", "/v1", ""), route("db", "", "/", "")));
        for (String host : List.of("api", "db", "localhost", "x.api.test", "", "[", ":", ".")) {
            assertThat(table.find(host, "/v1", headers(""))).as(host).isNull();
        }
        assertThat(table.find("api.test", "/", headers(""))).isNull();
        assertThat(RouteTable.<String>of(List.of()).find("api.test", "/", headers("")))
                .isNull();
    }

    @Test
    void theFirstAppKeepsARouteAndTheOtherIsToldButKeepsItsRest() {
        RouteTable<String> table = RouteTable.of(
                List.of(route("old", "a.test", "/x", "A, B"), route("new", "A.test., b.test", "/x/", "b, a")));
        assertThat(table.find("a.test", "/x", headers("a=1,b=1"))).isEqualTo("old");
        assertThat(table.find("b.test", "/x", headers("a=1,b=1"))).isEqualTo("new");
        assertThat(table.problems())
                .containsExactly(new Problem(
                        "local/new",
                        "the route a.test/x with b, a belongs to local/old, which claimed it first",
                        Problem.Kind.ROUTE_CONFLICT));
    }

    @Test
    void equallySpecificRoutesAreNoConflictAndTheFirstWins() {
        RouteTable<String> table = RouteTable.of(List.of(route("z", "*", "/", "Z"), route("a", "*", "/", "A")));
        assertThat(table.find("x", "/", headers("a=1,z=1"))).isEqualTo("z");
        assertThat(table.problems()).isEmpty();
    }

    @Test
    void revisionsOfOneAppMayRepeatARoute() {
        assertThat(RouteTable.of(List.of(route("a", "*", "/", ""), route("a", "*", "/", "")))
                        .problems())
                .isEmpty();
    }

    @Test
    void anotherNamespaceGetsNoPartOfAHost() {
        Route<String> late = new Route<>(
                new AppId("team", "late"), route("late", "a.test", "/login", "").settings(), "late");
        RouteTable<String> table = RouteTable.of(List.of(route("first", "a.test", "/", ""), late));
        assertThat(table.find("a.test", "/login", headers(""))).isEqualTo("first");
        assertThat(table.problems())
                .containsExactly(new Problem(
                        "team/late",
                        "the host a.test belongs to the namespace local, which claimed it first",
                        Problem.Kind.ROUTE_CONFLICT));
    }

    @Test
    void pathsWithEqualHashesStayApart() {
        RouteTable<String> table = RouteTable.of(List.of(route("one", "*", "/Aa", ""), route("two", "*", "/BB", "")));
        assertThat(table.find("x", "/Aa", headers(""))).isEqualTo("one");
        assertThat(table.find("x", "/BB", headers(""))).isEqualTo("two");
        assertThat(table.find("x", "/@\u0080", headers(""))).isNull();
    }

    @Test
    void eachOfManyHostsFindsItsOwnApp() {
        RouteTable<String> table = RouteTable.of(IntStream.range(0, 2000)
                .mapToObj(i -> route("app" + i, i + ".test", "/p" + i, ""))
                .toList());
        for (int i = 0; i < 2000; i++) {
            assertThat(table.find(i + ".test", "/p" + i + "/x", headers(""))).isEqualTo("app" + i);
        }
    }

    private static Route<String> route(String app, String hosts, String paths, String headers) {
        Settings settings = Keys.HOSTS.readInto(Settings.DEFAULTS, new Raw.Text(hosts));
        settings = Keys.PATHS.readInto(settings, new Raw.Text(paths));
        return new Route<>(new AppId("local", app), Keys.HEADERS.readInto(settings, new Raw.Text(headers)), app);
    }

    private static RequestHeaders headers(String sent) {
        List<String> fields = List.of(sent.split(",", -1));
        return match -> match.value()
                .map(value -> fields.contains(match.name() + "=" + value))
                .orElseGet(() -> fields.stream().anyMatch(field -> field.startsWith(match.name() + "=")));
    }
}
