package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.wakeline.settings.value.Command;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A shell that stops one instance if the JVM dies. It sleeps on a pipe whose other end only the JVM holds, and which
 * the kernel closes even after SIGKILL. Any thread may call; the lock guards every field.
 */
final class OrphanWatchdog {
    private static final Logger LOG = LoggerFactory.getLogger(OrphanWatchdog.class);

    // Short, because a restarted Wakeline wants its ports back and nobody reads the app's output any more.
    private static final long MAX_GRACE_TENTHS = 20;

    // scan() follows the rules of ProcessTree and leaves the members in $_tree. Each line of input names the root.
    // own() is a plainer StopSignalDelivery: it names a process and, if that is a wrapper, those below it.
    // run() runs the first N of its further words: the resume-command, if one is due, and then the stop command.
    // The underscores keep these variables from overwriting the app's own, which the stop command inherits.
    private static final String SCRIPT = """
            _app_path=$PATH PATH=$1 _name=$2 _mark=$3 _timeout=$4 _grace=$5 _signal=$6 _wrappers=$7
            _resume_words=$8 _root= _tree=
            shift 8
            while read -r _line; do _root=$_line; done
            table() {
              [ -r /proc/self/stat ] || { ps -A -o pid= -o ppid= -o pgid= -o stat=; return; }
              for file in /proc/[0-9]*/stat; do
                read -r _line <"$file" || continue
                set -- ${_line##*) }
                echo "${_line%% *} $2 $4 $1"
              done
            }
            scan() {
              _known=" $_root $_tree $(grep -lsF "$_name=$_mark" /proc/[0-9]*/environ | tr -cs 0-9 ' ') "
              _rows=$(table) _tree= _before=none
              while [ "$_tree" != "$_before" ]; do
                _before=$_tree
                _tree=$(echo "$_rows" | while read -r pid parent session state; do
                  case $state in Z*) continue; esac
                  case "$_known $_before " in *" $pid "* | *" $parent "* | *" $session "*) printf '%s ' "$pid"; esac
                done)
              done
              [ -n "$_tree" ]
            }
            own() {
              printf '%s ' "$1"
              _program=$(tr '\\0' ' ' <"/proc/$1/cmdline" || ps -o comm= -p "$1")
              _program=${_program%% *}
              case " $_wrappers " in *" ${_program##*/} "*)
                echo "$_rows" | while read -r pid parent _; do [ "$parent" = "$1" ] && own "$pid"; done
              esac
            }
            among() {
              for pid in $_tree; do
                case " $2 " in *" $pid "*) [ $1 = in ] ;; *) [ $1 = out ] ;; esac && printf '%s ' "$pid"
              done
            }
            run() {
              scan
              (
                _count=$1
                shift
                for _word; do shift; [ $((_count -= 1)) -ge 0 ] && set -- "$@" "$_word"; done
                export PATH="$_app_path" "$_name=$_mark"
                exec "$@"
              ) &
              _left=$_timeout
              while [ $((_left -= 1)) -ge 0 ] && kill -0 $!; do sleep 0.1; done
            }
            scan && kill -s CONT $_tree
            [ "$_resume_words" -eq 0 ] || run "$_resume_words" "$@"
            shift "$_resume_words"
            [ $# -eq 0 ] || run $# "$@"
            _own=
            if scan && [ -n "$(among in "$_root")" ]; then
              _own=$(own "$_root") tries=$_grace
              kill -s "$_signal" $_own
              while [ $((tries -= 1)) -ge 0 ] && scan && [ -n "$(among in "$_own")" ]; do sleep 0.1; done
            fi
            [ "$_signal" = TERM ] || _own=
            scan && kill -TERM $(among out "$_own")
            while [ $((_grace -= 1)) -ge 0 ] && scan; do sleep 0.1; done
            tries=50
            while [ $((tries -= 1)) -ge 0 ] && scan; do kill -KILL $_tree; sleep 0.1; done
            """;

    private final LaunchSettings launch;
    private final int port;
    private final String mark;
    private @Nullable Process shell;
    private @Nullable StopSettings armedWith;
    private Optional<Command> resumesWith = Optional.empty();
    private boolean closed;
    private String root = "";

    OrphanWatchdog(LaunchSettings launch, int port, String mark) {
        this.launch = launch;
        this.port = port;
        this.mark = mark;
    }

    /** Starts the shell, or replaces it if the way to stop has changed or somebody has killed it. */
    synchronized void arm(StopSettings stopping, Optional<Command> resume) throws IOException {
        if (closed || (shell != null && shell.isAlive() && stopping.equals(armedWith) && resume.equals(resumesWith))) {
            return;
        }
        List<String> resumeWords =
                resume.map(command -> LaunchSettings.words(command, port)).orElse(List.of());
        long tenths = stopping.timeout().toMillis() / 100;
        List<String> words = List.of(
                Executables.SHELL,
                "-c",
                SCRIPT,
                "wakeline-watchdog",
                Executables.PATH,
                ProcessTree.MARK,
                mark,
                Long.toString(tenths),
                Long.toString(Math.min(tenths / 2, MAX_GRACE_TENTHS)),
                stopping.signal().name(),
                String.join(" ", Executables.join(StopSignalDelivery.SHELLS, StopSignalDelivery.LAUNCHERS)),
                Integer.toString(resumeWords.size()));
        ProcessBuilder builder =
                launch.prepare(Executables.join(words, Executables.join(resumeWords, stopping.words(port))), port);
        // Under another Wakeline, that one's mark would get the watchdog killed before its work is done.
        builder.environment().remove(ProcessTree.MARK);
        Process next = builder.redirectOutput(Redirect.DISCARD).start();
        endShell();
        shell = next;
        armedWith = stopping;
        resumesWith = resume;
        sendRootPid();
    }

    synchronized void follow(Process process) {
        root = Long.toString(process.pid());
        sendRootPid();
    }

    /** See {@link ProcessTree#forgetSession}. */
    synchronized void forgetSession() {
        root = "";
        sendRootPid();
    }

    /** Has the shell stop the instance now, as if the JVM had died. */
    synchronized void trigger() {
        if (shell == null) {
            return;
        }
        try {
            shell.getOutputStream().close();
        } catch (IOException e) {
            LOG.debug("The watchdog has gone", e);
        }
    }

    /** For good, since a pause that overlaps the stop could arm it again. */
    synchronized void disarm() {
        closed = true;
        endShell();
    }

    private void endShell() {
        if (shell != null) {
            // The signal goes out before the pipe is closed, so the shell never acts.
            shell.destroyForcibly();
            shell = null;
        }
    }

    private void sendRootPid() {
        if (shell == null) {
            return;
        }
        try {
            OutputStream pipe = shell.getOutputStream();
            pipe.write((root + "\n").getBytes(US_ASCII));
            pipe.flush();
        } catch (IOException e) {
            LOG.debug("The watchdog has gone; the next call to arm replaces it", e);
        }
    }
}
