"""Runs programs in one process. Each line in is a request, and each line out its result."""

import contextlib
import io
import json
import os
import sys
import traceback

for line in sys.stdin:
    request = json.loads(line)
    os.chdir(request["Dir"])
    stdout, raised = io.StringIO(), ""
    try:
        with contextlib.redirect_stdout(stdout):
            exec(request["Source"], {"__name__": "__main__"})
    except Exception as error:
        raised = traceback.format_exception_only(error)[0].split(":")[0].strip()
    print(json.dumps({"Stdout": stdout.getvalue(), "Raised": raised}), flush=True)
