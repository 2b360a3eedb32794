package io.wakeline.net.fastpath;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpUtil;
import java.util.List;

/** Netty's rule for whether a message keeps its connection, which splits {@code Connection} at commas, twice. */
public final class KeepAlive {
    private KeepAlive() {}

    public static boolean isWanted(HttpMessage head) {
        List<String> values = head.headers().getAll(HttpHeaderNames.CONNECTION);
        if (values.isEmpty()) {
            return head.protocolVersion().isKeepAliveDefault();
        }
        return (values.size() == 1 && values.get(0).equals("keep-alive")) || HttpUtil.isKeepAlive(head);
    }
}
