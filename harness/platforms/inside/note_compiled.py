"""Notes each module that had no bytecode, and what compiling it cost. Every Python of an environment imports this.

The harness takes that time off the trial's clock, and compiles those modules for later trials.
"""

import os
import sys
import time


def _watch(report):
    # type: (str) -> None
    loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
    compile_source, clock = loader.source_to_code, time.process_time
    open_, write, close, encode, flags = (
        os.open,
        os.write,
        os.close,
        os.fsencode,
        os.O_WRONLY | os.O_CREAT | os.O_APPEND,
    )

    quiet = "REPRO_AS_IF_COMPILED" in os.environ  # pip compiles a package as it installs it, so no import warns

    def source_to_code(self, data, path, *args, **kwargs):
        # type: (object, object, str, object, object) -> object
        start = clock()
        if quiet and "site-packages" in str(path) and "warnings" in sys.modules:
            with sys.modules["warnings"].catch_warnings():
                sys.modules["warnings"].simplefilter("ignore")
                code = compile_source(self, data, path, *args, **kwargs)
        else:
            code = compile_source(self, data, path, *args, **kwargs)
        try:
            file = open_(report, flags)
            write(file, b"%f %s\n" % (clock() - start, encode(path)))
            close(file)
        except (OSError, TypeError):
            pass
        return code

    loader.source_to_code = source_to_code


if "REPRO_REPORT" in os.environ:
    _watch(os.path.join(os.environ["REPRO_REPORT"], "compiled"))
