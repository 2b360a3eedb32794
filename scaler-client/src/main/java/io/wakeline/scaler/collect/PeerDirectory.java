package io.wakeline.scaler.collect;

import java.util.List;

/** Lists the interceptors, this one included. One that is left out is gone for good. Any thread may ask. */
@FunctionalInterface
public interface PeerDirectory {
    List<Peer> peers();
}
