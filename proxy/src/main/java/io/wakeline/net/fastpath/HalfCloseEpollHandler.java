package io.wakeline.net.fastpath;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;

/**
 * Netty's epoll handler, kept from dropping a socket that waits for no event, such as one that is half closed.
 *
 * <p>Netty 4.2.20 deletes such a socket from the epoll set, but goes on treating it as a member. The next wait for an
 * event then fails with ENOENT, which loses the rest of a response or closes a listening port. So the socket stays in
 * the set, edge-triggered: the errors and hang-ups that epoll always reports then come once, and not in a busy loop.
 */
record HalfCloseEpollHandler(IoHandler epoll, BodySplicer splicer, EpollBatchSequence batches) implements IoHandler {
    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
        return new Registration(epoll.register(splicer.intercept((EpollIoHandle) handle)));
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
    }

    private record Registration(IoRegistration plain) implements IoRegistration {
        @Override
        public long submit(IoOps ops) {
            return plain.submit(EpollIoOps.NONE.equals(ops) ? EpollIoOps.EPOLLET : ops);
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
