package io.wakeline.interceptor;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletionStage;

/** Finds out whether an address accepts connections. The stage always completes, and soon. */
@FunctionalInterface
public interface ConnectProbe {
    CompletionStage<Boolean> accepts(InetSocketAddress address);
}
