package io.wakeline.platform.docker;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.settings.value.ListenAddress;
import java.net.InetAddress;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which address of a container is used, by where Wakeline runs. */
class ContainerNetworksTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
      the host of its bridge,         bridge, 172.18.0.1, false, 0.0.0.0,   172.18.0.5:80
      the host of a rootless engine,  bridge, 192.0.2.1,  false, 0.0.0.0,   127.0.0.1:9001
      the same with no published port, bridge, 192.0.2.1, false, ,
      a host on its macvlan's subnet, bridge, 172.18.0.9, false, 192.0.2.1, 192.0.2.1:9001
      a container on its network,     bridge, 172.18.0.9, true,  0.0.0.0,   172.18.0.5:80
      a container on another network, bridge, 172.19.0.9, true,  0.0.0.0,
      the host whose network it has,  host,   192.0.2.1,  false, ,          127.0.0.1:80
      """)
    void from(String where, String mode, String own, boolean inContainer, String publishedOn, String expected) {
        JsonObject bridge = JsonObject.of("IPAddress", "172.18.0.5", "IPPrefixLen", 16, "Gateway", "172.18.0.1");
        JsonArray bindings =
                publishedOn == null ? null : JsonArray.of(JsonObject.of("HostIp", publishedOn, "HostPort", "9001"));
        ContainerNetworks networks = ContainerNetworks.of(JsonObject.of(
                "HostConfig",
                JsonObject.of("NetworkMode", mode),
                "NetworkSettings",
                JsonObject.of(
                        "Networks",
                        JsonObject.of("shop", bridge, "down", JsonObject.of("IPAddress", "")),
                        "Ports",
                        JsonObject.of("80/tcp", bindings))));
        Set<InetAddress> addresses = Set.of(NetUtil.createInetAddressFromIpAddressString(own), NetUtil.LOCALHOST6);

        assertThat(networks.addressOf(80, new ContainerNetworks.Vantage(addresses, inContainer))
                        .map(ListenAddress::show))
                .isEqualTo(Optional.ofNullable(expected));
    }
}
