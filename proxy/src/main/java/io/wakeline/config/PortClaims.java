package io.wakeline.config;

import static io.wakeline.settings.value.ErrorMessages.quote;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The addresses that a file's apps take with {@code port} and {@code listen}. No two may take the same. */
final class PortClaims {
    private record Claim(String app, Setting<?> setting, InetAddress address) {}

    private final Map<Integer, Map<InetAddress, Claim>> byPort = new HashMap<>();
    private final Set<Integer> portsWithWeight = new HashSet<>();

    /** Adds a revision of an app. */
    void claim(String app, Settings settings, SettingsSection section) throws ConfigException {
        Optional<Integer> port = settings.get(Keys.PORT);
        if (port.isPresent()) {
            claim(new Claim(app, Keys.PORT, InetAddress.getLoopbackAddress()), port.get(), section);
            // Revisions of one app can take turns on a port, but not share traffic on it.
            if (settings.get(Keys.WEIGHT).orElse(0) > 0 && !portsWithWeight.add(port.get())) {
                throw section.mistake(Keys.PORT, "two revisions with a weight cannot both listen on " + port.get());
            }
        }
        Optional<InetSocketAddress> listen = settings.get(Keys.LISTEN);
        if (listen.isPresent()) {
            claim(
                    new Claim(app, Keys.LISTEN, listen.get().getAddress()),
                    listen.get().getPort(),
                    section);
        }
    }

    private void claim(Claim claim, int port, SettingsSection section) throws ConfigException {
        Map<InetAddress, Claim> claims = byPort.computeIfAbsent(port, first -> new HashMap<>());
        // The wildcard address overlaps with all, so if a port has it, it has no other.
        Optional<Claim> earlier = Optional.ofNullable(claims.get(claim.address()))
                .or(() -> claims.values().stream()
                        .findFirst()
                        .filter(any -> any.address().isAnyLocalAddress()
                                || claim.address().isAnyLocalAddress()))
                .filter(other -> !other.equals(claim));
        if (earlier.isPresent()) {
            String role = earlier.get().setting().equals(Keys.PORT) ? " is the port of " : " is the listen port of ";
            throw section.mistake(
                    claim.setting(), port + role + quote(earlier.get().app()) + " already");
        }
        claims.put(claim.address(), claim);
    }
}
