"""Runs a trial inside its cell, and writes what happened into the folder $REPRO_REPORT.

usage: launch.py ADDRESS_SPACE TIMEOUT (script|command) ARGV...

It imports next to nothing, so that the script meets an interpreter as fresh as its reporter's.
"""

import faulthandler
import os
import sys

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401

REPORT = os.environ["REPRO_REPORT"]
MAX_CHAIN, MAX_FRAMES, MAX_MESSAGE = 50, 400, 100000
ONLY_AST = 0x400  # ast.PyCF_ONLY_AST


def note(name, value):
    # type: (str, object) -> None
    with open(os.path.join(REPORT, name), "wb") as file:
        file.write(ascii(value).encode())


def note_bytes_written():
    # type: () -> None
    """Note how much this process and the children that it has waited for wrote, where the system counts that."""
    try:
        with open("/proc/self/io", "rb") as counters:
            note("written", int(counters.read().split()[3]))
    except (OSError, IndexError):
        pass


def printed_chain(error):
    # type: (BaseException) -> list[BaseException]
    chain = [error]
    for each in chain:
        linked = [each.__cause__ or (None if each.__suppress_context__ else each.__context__)]
        if any(kind.__name__ == "BaseExceptionGroup" for kind in type(each).__mro__):
            linked.extend(getattr(each, "exceptions", ()))
        for other in linked:
            if other is not None and len(chain) < MAX_CHAIN and not any(other is seen for seen in chain):
                chain.append(other)
    return chain


def class_names(kind):
    # type: (type) -> list[str]
    return ["%s.%s" % (each.__module__, each.__name__) for each in kind.__mro__[:-1]]


def describe(error, longest=MAX_MESSAGE):
    # type: (BaseException, int) -> object
    try:
        message = str(error)
    except Exception:
        message = "<unprintable>"
    frames, step = [], error.__traceback__
    while step:
        code = step.tb_frame.f_code
        frames.append((code.co_filename.replace("\\", "/"), step.tb_lineno or 0, code.co_name))
        step = step.tb_next
    if len(frames) > MAX_FRAMES:
        frames = frames[: MAX_FRAMES // 2] + frames[-MAX_FRAMES // 2 :]
    return {"classes": class_names(type(error)), "message": message[:longest], "frames": frames}


def note_warnings():
    # type: () -> None
    """Note each warning that is shown, and show those that Python hides by default."""
    import warnings

    show, write = warnings._showwarnmsg, warnings._showwarnmsg_impl  # type: ignore[attr-defined]

    def noting(shown):
        # type: (warnings.WarningMessage) -> None
        if warnings._showwarnmsg_impl is write:  # type: ignore[attr-defined]  # else some code is catching it
            frames, frame = [], sys._getframe().f_back
            while frame and frame.f_globals is not globals():
                frames.append((frame.f_code.co_filename.replace("\\", "/"), frame.f_lineno or 0, frame.f_code.co_name))
                frame = frame.f_back
            said = {"classes": class_names(shown.category), "message": str(shown.message)[:4000]}
            with open(os.path.join(REPORT, "warned"), "ab") as file:
                file.write(ascii(dict(said, frames=frames[:20][::-1])).encode() + b"\n")
        show(shown)

    warnings._showwarnmsg = noting  # type: ignore[attr-defined]
    warnings.simplefilter("default")


class Ending:
    """Notes that a script got to its last statement, or chose to end sooner.

    Without that note an exit 0 was a library's doing, and says nothing of the bug.
    """

    def __init__(self, folder):
        # type: (str) -> None
        self.folder, self.pid = os.path.join(folder, ""), os.getpid()
        for name in ("_exit", "execv", "execve"):
            setattr(os, name, self.watched(name))

    def reached(self, open=os.open, write=os.write, close=os.close):
        # type: (Any, Any, Any) -> None
        """Write the note, with functions that the script cannot have replaced."""
        if os.getpid() == self.pid:
            try:
                file = open(REPORT + os.sep + "reached", os.O_WRONLY | os.O_CREAT)
                write(file, b"True")
                close(file)
            except OSError:  # such as a script that has used up its descriptors
                pass

    def asked_by(self, frame):
        # type: (Any) -> None
        """Write the note if the frame that ends the process is the script's own, or that of a file beside it."""
        while frame and frame.f_globals.get("__name__") == "os":  # such as os.execl
            frame = frame.f_back
        if frame and frame.f_code.co_filename.startswith(self.folder):
            self.reached()

    def watched(self, name):
        # type: (str) -> object
        original = getattr(os, name)

        def ending(*args, **keywords):
            # type: (object, object) -> None
            self.asked_by(sys._getframe().f_back)
            original(*args, **keywords)

        ending.__module__, ending.__name__, ending.__qualname__ = "os", name, name  # so that it can be pickled
        return ending


def compile_script(path):
    # type: (str) -> Any
    """Compile the script with a call of `__reached__` before its last statement, which may itself exit.

    The block of `if __name__ == ...` counts as the top level. An `assert` must be passed, not only begun.
    """
    with open(path, "rb") as file:
        tree = compile(file.read(), path, "exec", ONLY_AST, dont_inherit=True)
    body = tree.body
    while body and getattr(getattr(getattr(body[-1], "test", None), "left", None), "id", "") == "__name__":
        if type(body[-1]).__name__ != "If":
            break
        body = body[-1].body
    if body and type(body[-1]).__name__ != "Assert" and getattr(body[-1], "module", "") != "__future__":
        call = "\n" * (body[-1].lineno - 1) + "__reached__()"
        body[-1:-1] = compile(call, path, "exec", ONLY_AST).body
    return compile(tree, path, "exec", dont_inherit=True)


def run_script(argv):
    # type: (list[str]) -> None
    """Run the script in a new and permanent `__main__`, since runpy's is gone at exit, which breaks pickling."""
    path, pid = os.path.abspath(argv[0]), os.getpid()
    module = type(sys)("__main__")
    module.__dict__.update(__file__=path, __builtins__=sys.modules["builtins"], __cached__=None)
    sys.modules["_repro_launch"], sys.modules["__main__"] = sys.modules["__main__"], module
    sys.argv[:], sys.path[0] = argv, os.path.dirname(path)
    ending = Ending(os.path.dirname(path))
    module.__dict__["__reached__"] = ending.reached
    if os.environ.pop("REPRO_NOTE_WARNINGS", ""):
        note_warnings()
    try:
        exec(compile_script(path), module.__dict__)
        ending.reached()
    except SystemExit as error:
        frames, step = [], error.__traceback__
        while step:
            frames.append(step.tb_frame)
            step = step.tb_next
        ending.asked_by(frames[-2 if frames[-1].f_globals.get("__name__") == "_sitebuiltins" else -1])
        raise
    except BaseException as error:
        while error.__traceback__ and error.__traceback__.tb_frame.f_globals is globals():
            error.__traceback__ = error.__traceback__.tb_next
        if os.getpid() == pid:  # a forked child unwinds through here too
            note("raised", [describe(each) for each in printed_chain(error)])
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


if sys.platform == "win32":

    def prepare(address_space, timeout):
        # type: (int, float) -> None
        faulthandler.dump_traceback_later(timeout * 0.95, file=os.open(STACK, os.O_WRONLY | os.O_CREAT))

    def run_command(argv):
        # type: (list[str]) -> None
        import shutil
        import subprocess

        sys.exit(subprocess.call([shutil.which(argv[0]) or argv[0]] + argv[1:]))  # noqa: RUF005

else:

    def wait_in_parent():
        # type: () -> None
        """Fork, and return in the child. The parent waits, since outside a sandbox a segfault looks like exit 139."""
        child = os.fork()
        while child:
            try:
                pid, status, usage = os.wait4(-1, 0)  # as pid 1, it also reaps orphans
            except KeyboardInterrupt:
                continue
            if pid == child:
                code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                note_bytes_written()
                note("ended", (code, usage.ru_maxrss * 1024))
                os._exit(0)

    def prepare(address_space, timeout):
        # type: (int, float) -> None
        import resource

        # macOS has no sandbox to wait in, and its system libraries may crash in a child that was only forked:
        # https://github.com/python/cpython/issues/77906
        if sys.platform != "darwin":
            wait_in_parent()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if address_space:
            resource.setrlimit(resource.RLIMIT_AS, (address_space, address_space))
        # SIGURG asks where the script is stuck. Every other process ignores it.
        faulthandler.register(__import__("_signal").SIGURG, file=os.open(STACK, os.O_WRONLY | os.O_CREAT | os.O_APPEND))

    def run_command(argv):
        # type: (list[str]) -> None
        try:
            os.execvp(argv[0], argv)
        except OSError as error:
            sys.stderr.write("%s: %s\n" % (argv[0], error.strerror))
            os._exit(127)


STACK = os.path.join(REPORT, "stack")

if __name__ == "__main__":
    prepare(int(sys.argv[1]), float(sys.argv[2]))
    note("started", True)
    if os.environ.pop("REPRO_KEEP_STDOUT", ""):
        os.dup2(os.open(os.path.join(REPORT, "stdout"), os.O_WRONLY | os.O_CREAT | os.O_APPEND), 1)
    (run_script if sys.argv[3] == "script" else run_command)(sys.argv[4:])
