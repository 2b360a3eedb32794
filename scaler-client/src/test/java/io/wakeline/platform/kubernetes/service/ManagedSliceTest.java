package io.wakeline.platform.kubernetes.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.view.PodView;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManagedSliceTest {
    /** RFC 5952, 4.2: the longest run of zeroes is left out, the first of two alike, and never a single one. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "10.0.0.1",
                "fd00::1",
                "::1",
                "fd00::",
                "fd00:0:0:1::2",
                "fd00::1:0:0:2:3",
                "fd00:0:1:2:3:4:5:6",
                "fd00:10::a0"
            })
    void anAddressIsWrittenInItsShortForm(String address) {
        assertThat(ManagedSlice.canonical(PodView.address(address).orElseThrow()))
                .isEqualTo(address);
    }
}
