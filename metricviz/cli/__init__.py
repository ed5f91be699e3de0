"""The `metricviz` command."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from metricviz.cli.arguments import parse_arguments
from metricviz.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # a file or a pipe gets UTF-8, also on Windows
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        options = parse_arguments(argv)
        # Imported late, so that `--help` and a mistyped flag answer at once.
        if options.command == "diagnose":
            gc.disable()  # it would only scan the new modules, over and over
            from metricviz.cli.diagnose import diagnose

            gc.freeze()
            gc.enable()
            return diagnose(options)
        if options.command == "lessons":
            from metricviz.cli.lessons import write_lessons

            return write_lessons(Path(options.html))
        from metricviz.cli.serve import serve

        return serve(options.port, options.address, open_browser=not options.no_browser)
    except InputError as error:
        print(f"metricviz: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        # Python would wait for the threads, and one may be deep in a long decomposition.
        sys.stderr.flush()
        os._exit(INTERRUPTED)
    except BrokenPipeError:  # a reader such as `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
