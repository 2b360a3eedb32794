package io.wakeline.net.fastpath;

import io.netty.channel.Channel;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import org.jspecify.annotations.Nullable;

/**
 * Netty's epoll handler, kept from dropping a socket that waits for no event, such as one that is half closed.
 *
 * <p>Netty 4.2.20 deletes such a socket from the epoll set, but goes on treating it as a member. The next wait for an
 * event then fails with ENOENT, which loses the rest of a response or closes a listening port. So the socket stays in
 * the set, edge-triggered: the errors and hang-ups that epoll always reports then come once, and not in a busy loop.
 */
record HalfCloseEpollHandler(IoHandler epoll, BodySplicer splicer, DirectReader reader, EpollBatchSequence batches)
        implements IoHandler {
    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
        ReadEventHandle events = new ReadEventHandle((EpollIoHandle) handle, splicer, reader);
        return new Registration(epoll.register(events), events.channel());
    }

    @Override
    public void initialize() {
        epoll.initialize();
    }

    @Override
    public int run(IoHandlerContext context) {
        batches.begin();
        try {
            return epoll.run(context);
        } finally {
            batches.end();
        }
    }

    @Override
    public void wakeup() {
        epoll.wakeup();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
        return epoll.isCompatible(type);
    }

    @Override
    public void prepareToDestroy() {
        epoll.prepareToDestroy();
    }

    @Override
    public void destroy() {
        epoll.destroy();
        splicer.close();
        reader.close();
    }

    private static final class Registration implements IoRegistration {
        private final IoRegistration plain;
        private final Channel channel;
        private boolean submitted;
        private @Nullable IoOps deferred;

        Registration(IoRegistration plain, Channel channel) {
            this.plain = plain;
            this.channel = channel;
        }

        /** An accepted socket's first mask waits for a moment, because nearly always a second follows at once. */
        @Override
        public long submit(IoOps ops) {
            boolean defer = !submitted && channel.parent() != null;
            submitted = true;
            deferred = defer ? ops : null;
            if (defer) {
                channel.eventLoop().execute(this::submitDeferred);
                return 0;
            }
            return plain.submit(EpollIoOps.NONE.equals(ops) ? EpollIoOps.EPOLLET : ops);
        }

        private void submitDeferred() {
            if (deferred != null) {
                submit(deferred);
            }
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // Netty's signature
        public <T> T attachment() {
            return plain.attachment();
        }

        @Override
        public boolean isValid() {
            return plain.isValid();
        }

        @Override
        public boolean cancel() {
            return plain.cancel();
        }
    }
}
