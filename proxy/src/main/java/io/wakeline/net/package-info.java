/** What clients and instances share on the network: socket and buffer limits, and errors. */
@NullMarked
package io.wakeline.net;

import org.jspecify.annotations.NullMarked;
