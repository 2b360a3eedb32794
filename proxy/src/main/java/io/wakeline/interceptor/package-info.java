/**
 * One Wakeline as the scaler sees it: the queues, the routes to them, and the wakes they ask for. Starts no threads.
 * May use {@code hold}, {@code route} and {@code scaler}.
 */
@NullMarked
package io.wakeline.interceptor;

import org.jspecify.annotations.NullMarked;
