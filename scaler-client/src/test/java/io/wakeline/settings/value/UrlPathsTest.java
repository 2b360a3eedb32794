package io.wakeline.settings.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlPathsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /                | /
            *                | /
            /a/b/            | /a/b
            //a///b          | /a/b
            /a/./b           | /a/b
            /a/../b          | /b
            /../../a         | /a
            /a/%2e%2E/b      | /b
            /a/..;x=1/b      | /b
            /a;v=1/b         | /a/b
            /a?next=/../b    | /a
            /a#/../b         | /a
            /%61dmin         | /admin
            /Admin           | /Admin
            /a%2fb           | /a%2Fb
            /a/..%2fb        | /a/..%2Fb
            /a/%252e%252e/b  | /a/%252e%252e/b
            /a%3bb           | /a%3Bb
            /a\\b            | /a%5Cb
            /100%            | /100%25
            /%zz%4           | /%25zz%254
            /caf%c3%a9       | /caf%C3%A9
            /cafÃ©           | /caf%C3%A9
            /.well-known/... | /.well-known/...
            """)
    void normalises(String target, String normal) {
        assertThat(UrlPaths.normalise(target)).isEqualTo(normal);
    }

    @ParameterizedTest
    @CsvSource({"/, 1", "/a/b.js, 7", "/a/, 3", "/a?%2e//, 2", "//a, -1", "/a/.., -1", "/%61, -1", "/a;b, -1", "*, -1"})
    void measuresAPathThatNeedsNoWork(String target, int length) {
        assertThat(UrlPaths.plainLength(target)).isEqualTo(length);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /api                     | /api       | /
            /api/                    | /api       | /
            /api?x                   | /api       | /?x
            /api/?x=/../api//        | /api       | /?x=/../api//
            /api/api/x               | /api       | /api/x
            /api/v2/x/               | /api/v2    | /x/
            /api/a%2fb/%61;p//./c/   | /api       | /a%2fb/%61;p//./c/
            /api/a/b/../c            | /api       | /a/b/../c
            /%61pi/x                 | /api       | /x
            /caf%c3%a9/x             | /caf%C3%A9 | /x
            //api/x                  | /api       | /x
            /a/../api/x              | /api       | /x
            /../api/x                | /api       | /x
            /api;p/x                 | /api       | /x
            /api;p                   | /api       | /
            /api/;jsessionid=1?x     | /api       | /;jsessionid=1?x
            /api/a/../../api/x       | /api       | /x
            /api/a/%2e%2e;p/x        | /api       | /x
            /api/a/..                | /api       | /
            /api//other.test         | /api       | /other.test
            /api/.//other.test       | /api       | /other.test
            /api/a/..//other.test    | /api       | /other.test
            /api/\\other.test        | /api       | /%5Cother.test
            /api#x                   | /api       | /#x
            """)
    void removesAPrefix(String target, String prefix, String rest) {
        assertThat(UrlPaths.withoutPrefix(target, prefix)).isEqualTo(rest);
    }

    @Test
    void whatIsLeftWithoutAPrefixMeansTheSameBelowAnyOther() {
        List<String> pieces = List.of("/a", "/a", "/%61", "/b", "/", "/.", "/..", "/%2e.", ";p", "/\\", "%2F", "?");
        Random random = new Random(1);
        int matched = 0;
        for (int i = 0; i < 20_000; i++) {
            String target = random.ints(random.nextInt(9), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            String prefix = i % 2 == 0 ? "/a" : "/a/a";
            String normal = UrlPaths.normalise(target);
            if ((normal + "/").startsWith(prefix + "/")) {
                matched++;
                String rest = UrlPaths.withoutPrefix(target, prefix);
                assertThat(rest)
                        .as(target)
                        .startsWith("/")
                        .doesNotStartWith("//")
                        .doesNotStartWith("/\\");
                assertThat(UrlPaths.normalise("/z" + rest))
                        .as(target)
                        .isEqualTo("/z" + normal.substring(prefix.length()));
            }
        }
        assertThat(matched).isGreaterThan(1000);
    }

    @Test
    void normalisingTwiceChangesNothingAndTheShortCutAgrees() {
        List<String> pieces =
                List.of("/", "/", ".", "..", "a", "2e", "%", "%2e", "%2F", "%25", ";", "?", "#", "\\", ",");
        Random random = new Random(1);
        int shortCuts = 0;
        for (int i = 0; i < 20_000; i++) {
            String target = random.ints(random.nextInt(8), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining("", "/", ""));
            String normal = UrlPaths.normalise(target);
            assertThat(UrlPaths.normalise(normal)).as(target).isEqualTo(normal);
            int length = UrlPaths.plainLength(target);
            if (length >= 0) {
                shortCuts++;
                assertThat(target.substring(0, length)).isIn(normal, normal + "/");
            }
        }
        assertThat(shortCuts).isGreaterThan(1000);
    }
}
