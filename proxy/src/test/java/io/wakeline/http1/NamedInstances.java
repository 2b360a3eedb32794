package io.wakeline.http1;

import java.io.IOException;

/** Instances that answer every request with their name. */
final class NamedInstances {
    private NamedInstances() {}

    static RawInstance start(ProxyFixture proxy, String name) throws IOException {
        RawInstance instance = proxy.newInstance();
        RawConnection.inBackground(() -> {
            while (true) {
                RawConnection connection = instance.acceptAny();
                RawConnection.inBackground(() -> answerAll(connection, name));
            }
        });
        return instance;
    }

    /** It ends with an exception, when the connection does. */
    private static Void answerAll(RawConnection connection, String name) throws IOException {
        try (connection) {
            while (true) {
                connection.message();
                connection.send("HTTP/1.1 200 OK\r\nContent-Length: " + name.length() + "\r\n\r\n" + name);
            }
        }
    }
}
