"""Runs a trial inside its cell, and writes what happened into the folder $REPRO_REPORT.

usage: launch.py ADDRESS_SPACE TIMEOUT (script|command) ARGV...

It imports next to nothing, so that the script meets an interpreter as fresh as its reporter's.
"""

import faulthandler
import os
import sys

REPORT = os.environ["REPRO_REPORT"]
MAX_CHAIN, MAX_FRAMES, MAX_MESSAGE = 50, 400, 100000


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
    classes = ["%s.%s" % (kind.__module__, kind.__name__) for kind in type(error).__mro__[:-1]]
    if len(frames) > MAX_FRAMES:
        frames = frames[: MAX_FRAMES // 2] + frames[-MAX_FRAMES // 2 :]
    return {"classes": classes, "message": message[:longest], "frames": frames}


def run_script(argv):
    # type: (list[str]) -> None
    """In a new and permanent `__main__`: runpy's is gone at exit, which breaks pickling."""
    path, pid = os.path.abspath(argv[0]), os.getpid()
    module = type(sys)("__main__")
    module.__dict__.update(__file__=path, __builtins__=sys.modules["builtins"], __cached__=None)
    sys.modules["_repro_launch"], sys.modules["__main__"] = sys.modules["__main__"], module
    sys.argv[:], sys.path[0] = argv, os.path.dirname(path)
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, module.__dict__)
    except SystemExit:
        raise
    except BaseException as error:
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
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

    def prepare(address_space, timeout):
        # type: (int, float) -> None
        """Returns in a child. The parent waits, since outside a sandbox a segfault looks like exit 139."""
        import resource

        child = os.fork()
        while child:
            try:
                pid, status, usage = os.wait4(-1, 0)  # as pid 1, it also reaps orphans
            except KeyboardInterrupt:
                continue
            if pid == child:
                code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                note_bytes_written()
                note("ended", (code, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)))
                os._exit(0)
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
    (run_script if sys.argv[3] == "script" else run_command)(sys.argv[4:])
