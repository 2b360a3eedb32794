package io.wakeline.exchange.side;

/** Which connection to an instance a request may have, and who may have it afterwards. */
public enum ConnectionReuse {
    /** Any from the pool. */
    POOLED,
    /** A new one, because a pooled one has just failed this request. It then joins the pool. */
    FRESH,
    /** One that has served nobody else, and that only this client may keep. */
    PINNED,
    /** A new one, which is closed after this request. */
    NONE;

    public boolean shared() {
        return this == POOLED || this == FRESH;
    }
}
