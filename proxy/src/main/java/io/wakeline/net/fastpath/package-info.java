/**
 * The request path's short cuts, and all that a Netty upgrade may break without notice. May use {@code net}. Before
 * changing {@code netty.version}, check each of these against the new source, and run its tests.
 *
 * <ul>
 *   <li>{@link Transport}: {@code PlatformDependent.maxDirectMemory} (StalledStreamsIT), socket options by number
 *       (FloodsIT), a registration's listener that runs before the first read (every wire test), and the text of the
 *       error for a lack of local ports (no test).
 *   <li>{@link HalfCloseEpollHandler}: wraps epoll's {@code IoHandler}, and rewrites its event masks (TunnelsTest).
 *   <li>{@link ReadEventHandle}, {@link DirectReader}: read for a channel, since epoll is level-triggered
 *       (SmallMessagesIT).
 *   <li>{@link EpollBatchSequence}: one run of that handler polls once (UnexpectedBytesTest).
 *   <li>{@link BodySplicer}, {@link SplicePipe}: take read events from a channel, and call {@code Native.splice} on its
 *       file descriptor (SplicedResponsesTest), whose error carries its number (TcpRelayTest).
 *   <li>{@link UnsentLimit}: reads a field of {@code TCP_INFO} by its offset (UnsentLimitTest).
 *   <li>{@link TcpKeepAlive}: reads {@code SO_ERROR} from the file descriptor (TcpRelayTest).
 *   <li>{@link ReadSizer}: epoll allocates, fires the read, and then asks whether to go on (SplicedResponsesTest).
 *   <li>{@link DirectWriter}: sends on the file descriptor, when the water mark shows an empty queue (Http1WriterTest).
 *   <li>{@link FairReadQueue}: the loop polls before it runs a task that was scheduled with no delay (ReadFairnessTest).
 *   <li>{@link Http1Decoder}, with {@link ResponseNormalizer}: the order in which {@code HttpObjectDecoder} calls its
 *       hooks, and how much one step consumes and keeps (BadInputTest, LooseHttpAppsTest, Http1ReaderTest).
 *   <li>{@link FastHeadParser}, {@link FastChunkParser}: agree with that decoder on all that they take
 *       (FastHeadParserTest).
 *   <li>{@link FlatHeaders}, {@link KeepAlive}: answer as Netty's classes do (FlatHeadersTest).
 *   <li>{@link Http2ResponseWriter}: writes frames beside the codec, and takes from its window (SmallMessagesIT).
 *   <li>{@link Http2CodecAdapter}: decodes outside a read (ReadFairnessTest), opens and closes streams itself
 *       (Http2StreamsIT), prompts window updates (StalledStreamsIT), and responds before a reset (Http2BadInputIT).
 *   <li>{@link TlsCloseHandler}: looks at input before {@code SslHandler} (TlsIT), replaces its close (TlsStreamsIT),
 *       and expects a record to be consumed before it is passed on (HttpsInstancesTest).
 *   <li>{@link NettyStartup}: the names of system properties, which Netty reads once (NettyStartupTest).
 * </ul>
 */
@NullMarked
package io.wakeline.net.fastpath;

import org.jspecify.annotations.NullMarked;
